% Talks to the worker: a line of JSON goes out, and a Prolog term comes back.

% Only the C half of library(json), for its string writer. The rest takes longer to load than all of these files.
:- json:use_foreign_library(foreign(json)).

open_bridge :-
	open('/dev/host', write, _, [alias(dml_to_host), encoding(utf8)]),
	open('/dev/host', read, _, [alias(dml_from_host), encoding(utf8), bom(false)]),
	open('/dev/log', write, Log, [encoding(utf8), buffer(line)]),
	set_stream(Log, alias(user_output)),
	set_stream(Log, alias(user_error)),
	set_output(Log).

% Running out of gas in mid-frame would leave half a line.
send(Frame) :-
	(	acyclic_term(Frame) -> true ; raise("A cyclic term cannot leave the program.", []) ),
	without_gas((write_json(Frame, dml_to_host), nl(dml_to_host), flush_output(dml_to_host))).

receive(Term) :-
	read_term(dml_from_host, Term, [module(dml_runtime), double_quotes(string)]).

% Fails if the host says that the effect did. The first refill keeps gas from running out once the host has acted.
effect(Request, Value) :-
	refill_gas,
	send(_{type: request, request: Request}),
	refill_gas,
	receive(Result),
	Result = ok(Value).

% The worker ends during the write, so nothing can catch or undo this.
end_run(Outcome) :-
	without_gas((
		catch(flush_output(user_output), _, true),
		send(_{type: ended, outcome: Outcome})
	)).

write_json(Value, Out) :- string(Value), !, json:json_write_string(Out, Value).
write_json(Value, Out) :- is_json_literal(Value), !, write(Out, Value).
write_json(Value, Out) :- is_list(Value), !, put_char(Out, '['), write_items(Value, '', Out), put_char(Out, ']').
write_json(Value, Out) :-
	is_dict(Value), !,
	dict_pairs(Value, _, Pairs),
	put_char(Out, '{'), write_fields(Pairs, '', Out), put_char(Out, '}').
write_json(Value, Out) :-
	rational(Value), \+ integer(Value), catch(Float is float(Value), _, fail), !,
	write(Out, Float).
write_json(Value, Out) :- term_text(Value, Text), json:json_write_string(Out, Text).

is_json_literal(Value) :- atom(Value), memberchk(Value, [true, false, null]).
% JavaScript would round a larger integer, so it goes as a string.
is_json_literal(Value) :- integer(Value), abs(Value) =< 1 << 53.
is_json_literal(Value) :- float(Value), float_class(Value, Class), Class \== nan, Class \== infinite.

write_items([], _, _).
write_items([Item|Items], Separator, Out) :-
	write(Out, Separator), write_json(Item, Out), write_items(Items, ',', Out).

write_fields([], _, _).
write_fields([Key-Value|Pairs], Separator, Out) :-
	atom_string(Key, Name),
	write(Out, Separator), json:json_write_string(Out, Name), put_char(Out, :), write_json(Value, Out),
	write_fields(Pairs, ',', Out).

term_text(Term, Text) :- string(Term), !, Text = Term.
term_text(Term, Text) :- atom(Term), !, atom_string(Term, Text).
term_text(Term, Text) :- format_text("~w", [Term], Text).

% Variables are numbered, because their usual names are addresses and would change a request's hash.
format_text(Format, Arguments, Text) :-
	copy_term_nat(Arguments, Copy),
	term_variables(Copy, Variables),
	number_variables(Variables, 1),
	format(string(Text), Format, Copy).

number_variables([], _).
number_variables([Variable|Variables], Number) :-
	atom_concat('_', Number, Variable),
	Next is Number + 1,
	number_variables(Variables, Next).
