% Notes the calls that the host can show or approve before a run.

:- dynamic static_call/2.

static_calls(Calls) :-
	findall(Offset-Call, static_call(Offset, Call), Found),
	keysort(Found, Sorted),
	findall(_{offset: Offset, call: Call}, member(Offset-Call, Sorted), Calls).

without_static_calls(Goal) :-
	b_setval(dml_in_directive, true),
	once(Goal),
	b_setval(dml_in_directive, false).

note_call(_, _) :- nb_current(dml_in_directive, true), !.
note_call(Offset, Call) :- assertz(static_call(Offset, Call)).

note_text(output, Offset, Text) :- string(Text), Text \== "", !, note_call(Offset, _{kind: output, text: Text}).
note_text(task, Offset, Text) :- string(Text), !, note_call(Offset, _{kind: task, text: Text}).
note_text(task, Offset, _) :- !, note_call(Offset, _{kind: task}).
note_text(_, _, _).

note_exec(Offset, Call) :-
	nonvar(Call),
	\+ is_dict_access(Call, _, _),
	reporting(Offset, exec_parts(Call, Operation, Written)), !,
	(	is_list(Written)
	->	maplist(literal_or_null, Written, Arguments)
	;	dict_pairs(Written, _, Pairs),
		findall(Key-Known, (member(Key-Value, Pairs), literal_or_null(Value, Known)), KnownPairs),
		dict_pairs(Arguments, _, KnownPairs)
	),
	note_call(Offset, _{kind: exec, operation: Operation, args: Arguments}).
note_exec(_, _).

literal_or_null(Term, Known) :- ( is_literal(Term) -> Known = Term ; Known = null ).

is_literal(Term) :- atomic(Term), !.
is_literal(Term) :- is_dict(Term), !, forall(get_dict(_, Term, Value), is_literal(Value)).
is_literal(Term) :- compound(Term), \+ is_dict_access(Term, _, _), forall(arg(_, Term, Argument), is_literal(Argument)).
