% task/N and prompt/N. The host runs the model and checks the values that it gives.

dml:task(Text) :- task(Text, []).
dml:task(Text, A) :- task(Text, [A]).
dml:task(Text, A, B) :- task(Text, [A, B]).
dml:task(Text, A, B, C) :- task(Text, [A, B, C]).
dml:task(Text, A, B, C, D) :- task(Text, [A, B, C, D]).

dml:prompt(Text) :- ask_alone(Text, []).
dml:prompt(Text, A) :- ask_alone(Text, [A]).
dml:prompt(Text, A, B) :- ask_alone(Text, [A, B]).
dml:prompt(Text, A, B, C) :- ask_alone(Text, [A, B, C]).

ask_alone(Argument, Outputs) :- ask_model(Argument, Outputs, [], [], _, _).

task(Argument, Outputs) :-
	memory_messages(Messages),
	offered_tools(Tools),
	ask_model(Argument, Outputs, Messages, Tools, Text, Given),
	b_getval(dml_memory, Memory),
	partition(is_system_message, Memory, System, Conversation),
	append(Conversation, System, SystemFirst),
	string_concat("Subtask: ", Text, Question),
	maplist(result_text, Given, Results),
	atomic_list_concat(Results, ', ', Joined),
	string_concat("Task completed. Results: ", Joined, Reply),
	b_setval(dml_memory, [assistant-Reply, user-Question|SystemFirst]).

is_system_message(system-_).

result_text(Name-Value, Text) :-
	(	string(Value) -> Shown = Value ; with_output_to(string(Shown), write_json(Value, current_output)) ),
	atomics_string([Name, ": ", Shown], Text).

% Given holds the model's values as Name-Value.
ask_model(Argument, Outputs, Messages, Tools, Text, Given) :-
	(	nonvar(Argument), Argument = '$named'(Template, Names) -> true ; Template = Argument, Names = [] ),
	argument_text(Template, Text),
	(	Outputs == [] -> Slots = [slot('Summary', string, _)] ; output_slots(Outputs, Names, [], Slots) ),
	maplist(slot_request, Slots, Requested),
	take_turns(_{kind: task, text: Text, memory: Messages, outputs: Requested, tools: Tools}, [], Values),
	maplist(fill_slot(Values), Slots, Given).

take_turns(Task, Turns, Values) :-
	put_dict(turns, Task, Turns, Request),
	effect(Request, Turn),
	(	get_dict(outputs, Turn, Outputs)
	->	Values = Outputs
	;	_{effect: Effect, calls: Calls} :< Turn,
		get_dict(tools, Task, Tools),
		maplist(call_result(Tools), Calls, Results),
		append(Turns, [_{effect: Effect, results: Results}], Extended),
		take_turns(Task, Extended, Values)
	).

slot_request(slot(Name, Type, _), _{name: Text, type: Type}) :- atom_string(Name, Text).

% An output that is already bound does not have to match.
fill_slot(Values, slot(Name, _, Target), Name-Value) :-
	get_dict(Name, Values, Value),
	(	var(Target) -> Target = Value ; ignore(Target = Value) ).

% A goal built at run time has no source names.
output_slots([], _, _, []).
output_slots([Output|Outputs], Names, Taken, [slot(Name, Type, Target)|Slots]) :-
	(	Names = [Wanted|Later] -> true ; Wanted = 'Var', Later = [] ),
	unique_name(Wanted, Taken, Later, Name),
	output_type(Output, Type, Target),
	output_slots(Outputs, Later, [Name|Taken], Slots).

unique_name(Wanted, Taken, _, Name) :- \+ memberchk(Wanted, Taken), !, Name = Wanted.
unique_name(Wanted, Taken, Reserved, Name) :-
	between(2, inf, Suffix),
	atom_concat(Wanted, Suffix, Name),
	\+ memberchk(Name, Taken),
	\+ memberchk(Name, Reserved), !.

output_type(Output, string, Output) :- ( \+ compound(Output) ; is_list(Output) ; is_dict(Output) ), !.
output_type(Output, Type, Target) :- wrapped_type(Output, Type, Target), !.
output_type(Output, _, _) :-
	raise("~q is not an output type; use string, integer, number, boolean, list or object", [Output]).

wrapped_type(string(Target), string, Target).
wrapped_type(integer(Target), integer, Target).
wrapped_type(number(Target), number, Target).
wrapped_type(float(Target), number, Target).
wrapped_type(boolean(Target), boolean, Target).
wrapped_type(object(Target), object, Target).
wrapped_type(dict(Target), object, Target).
wrapped_type(list(Items), Type, Target) :-
	(	( var(Items) ; is_list(Items) ; Items = [_|_] )
	->	Type = list, Target = Items
	;	wrapped_type(Items, ItemType, Target), Type = _{list: ItemType}
	).
