% task/N and prompt/N. The host runs the model and checks the values that it gives.

dml:task(Text) :- task(Text, []).
dml:task(Text, A) :- task(Text, [A]).
dml:task(Text, A, B) :- task(Text, [A, B]).
dml:task(Text, A, B, C) :- task(Text, [A, B, C]).
dml:task(Text, A, B, C, D) :- task(Text, [A, B, C, D]).

dml:prompt(Text) :- ask_model(Text, [], [], _, _).
dml:prompt(Text, A) :- ask_model(Text, [A], [], _, _).
dml:prompt(Text, A, B) :- ask_model(Text, [A, B], [], _, _).
dml:prompt(Text, A, B, C) :- ask_model(Text, [A, B, C], [], _, _).

task(Argument, Outputs) :-
	memory_messages(Messages),
	ask_model(Argument, Outputs, Messages, Text, Slots),
	b_getval(dml_memory, Memory),
	partition(is_system_message, Memory, System, Conversation),
	append(Conversation, System, SystemFirst),
	string_concat("Subtask: ", Text, Question),
	maplist(slot_text, Slots, Results),
	atomic_list_concat(Results, ', ', Joined),
	string_concat("Task completed. Results: ", Joined, Reply),
	b_setval(dml_memory, [assistant-Reply, user-Question|SystemFirst]).

is_system_message(system-_).

slot_text(slot(Name, _, Value), Text) :-
	(	string(Value) -> Shown = Value ; with_output_to(string(Shown), write_json(Value, current_output)) ),
	atomics_string([Name, ": ", Shown], Text).

ask_model(Argument, Outputs, Messages, Text, Slots) :-
	(	nonvar(Argument), Argument = '$named'(Template, Names) -> true ; Template = Argument, Names = [] ),
	argument_text(Template, Text),
	(	Outputs == [] -> Slots = [slot('Summary', string, _)] ; output_slots(Outputs, Names, [], Slots) ),
	maplist(slot_request, Slots, Requested),
	effect(_{kind: task, text: Text, memory: Messages, outputs: Requested}, Values),
	maplist(fill_slot(Values), Slots).

slot_request(slot(Name, Type, _), _{name: Name, type: Type}).

fill_slot(Values, slot(Name, _, Value)) :- get_dict(Name, Values, Value).

% A goal built at run time has no source names.
output_slots([], _, _, []).
output_slots([Output|Outputs], Names, Taken, [slot(Name, Type, Target)|Slots]) :-
	(	Names = [Wanted|Later] -> true ; Wanted = 'Var', Later = [] ),
	(	memberchk(Wanted, Taken)
	->	append(Taken, Later, Reserved),
		once((between(2, inf, Suffix), atom_concat(Wanted, Suffix, Name), \+ memberchk(Name, Reserved)))
	;	Name = Wanted
	),
	output_type(Output, Type, Target),
	output_slots(Outputs, Later, [Name|Taken], Slots).

output_type(Output, string, Output) :- \+ compound(Output), !.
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
