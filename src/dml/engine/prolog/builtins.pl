% DML's builtins, apart from tasks, tools and files.

:- set_module(dml:base(system)).
:- add_import_module(user, dml, start).
:- dynamic run_param/2.

dml:answer(Term) :- answer(Term, false).
dml:give_up(Term) :- refuse_in_tool(give_up/1), argument_text(Term, Text), end_run(_{kind: gave_up, text: Text}).

answer(Term, Fallback) :-
	refuse_in_tool(answer/1),
	argument_text(Term, Text),
	end_run(_{kind: answered, text: Text, fallback: Fallback}).

dml:input(Term, Reply) :-
	refuse_in_tool(input/2),
	argument_text(Term, Prompt),
	(	effect(_{kind: input, prompt: Prompt}, Text)
	->	Reply = Text
	;	end_with_error(dml_error("input/2 got no reply from the user."))
	).

dml:output(Term) :- send_line(output, Term).
dml:yield(Term) :- send_line(output, Term).
dml:log(Term) :- ( in_tool -> true ; send_line(log, Term) ).

send_line(Type, Term) :- argument_text(Term, Text), ( Text == "" -> true ; send(_{type: Type, text: Text}) ).

dml:param(Key, Value) :- param_value(Key, Value).
dml:param(Key, _Description, Value) :- param_value(Key, Value).

param_value(Key, Value) :-
	atom_string(Name, Key),
	(	run_param(Name, Found) -> true ; param_default(Name, Found) -> true ),
	Value = Found.

% Memory is a list of Role-Content, newest first. b_setval/2 makes backtracking undo it.
dml:system(Term) :- argument_text(Term, Text), remember(system, Text).
dml:user(Term) :- argument_text(Term, Text), remember(user, Text).
dml:get_memory(Messages) :- memory_messages(Found), Messages = Found.
dml:clear_memory :- b_setval(dml_memory, []).
dml:push_context :- push_context.
dml:push_context(How) :- must_be(oneof([clear]), How), push_context, b_setval(dml_memory, []).
dml:pop_context :-
	(	b_getval(dml_contexts, [Memory|Contexts])
	->	b_setval(dml_memory, Memory), b_setval(dml_contexts, Contexts)
	;	true
	).

start_memory(Messages) :-
	b_setval(dml_memory, []),
	b_setval(dml_contexts, []),
	maplist(remember_imported, Messages).

remember_imported([RoleName, Content]) :- atom_string(Role, RoleName), remember(Role, Content).

remember(Role, Content) :- b_getval(dml_memory, Memory), b_setval(dml_memory, [Role-Content|Memory]).

push_context :-
	b_getval(dml_memory, Memory),
	b_getval(dml_contexts, Contexts),
	b_setval(dml_contexts, [Memory|Contexts]).

memory_messages(Messages) :- b_getval(dml_memory, Memory), foldl(prepend_message, Memory, [], Messages).

prepend_message(Role-Content, Messages, [message{role: Role, content: Content}|Messages]).

dml:exec(Call, Result) :-
	exec_parts(Call, Operation, Arguments),
	effect(_{kind: exec, operation: Operation, args: Arguments}, Result).

% Arguments is a list when they are given by position, and a dict when by name.
exec_parts(Call, Operation, []) :- ( atom(Call) ; string(Call) ), !, atom_string(Call, Operation).
exec_parts(Call, Operation, Arguments) :-
	compound(Call), \+ is_dict(Call), Call \= [_|_], !,
	compound_name_arguments(Call, Name, Given),
	atom_string(Name, Operation),
	convlist(named_argument, Given, Pairs),
	(	Pairs \== []
	->	dict_pairs(Arguments, _, Pairs)
	;	Given = [Dict], is_dict(Dict, Tag), ( var(Tag) ; Tag == # )
	->	Arguments = Dict
	;	Arguments = Given
	).
exec_parts(Call, _, _) :- raise("exec/2 needs an operation such as pi_bash(\"ls\"), not ~q", [Call]).

named_argument(Argument, Key-Value) :-
	nonvar(Argument), Argument = Name:Value, ( atom(Name) ; string(Name) ), atom_string(Key, Name).

% The files go back when Goal throws, or has no more solutions. A cut keeps them.
:- meta_predicate dml:with_rollback(0).
dml:with_rollback(Goal) :-
	(	effect(_{kind: checkpoint}, Checkpoint)
	->	get_dict(index, Checkpoint, Index)
	;	end_with_error(dml_error("with_rollback/1 could not take a checkpoint, so its goal was not run."))
	),
	(	catch(Goal, Error, ( dml_runtime:roll_back(Index), throw(Error) )) ; roll_back(Index), fail ).

roll_back(Index) :- effect(_{kind: rollback, checkpoint: Index}, _).

% The clock is an effect, so that a replay sees the times that the first run saw.
dml:get_time(Time) :- effect(_{kind: clock}, Seconds), Time is float(Seconds).
dml:date(Date) :- dml:get_time(Time), stamp_date_time(Time, Local, local), date_time_value(date, Local, Date).
dml:sleep(Duration) :- Seconds is float(Duration), ( Seconds > 0 -> send(_{type: sleep, seconds: Seconds}) ; true ).
