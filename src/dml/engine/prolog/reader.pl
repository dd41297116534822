% Reads the source into items: item(Term, Position, VariableNames). Of the directives, it applies only those that
% change how later text is read.

:- dynamic problem/2, declared_param/1, param_default/2.

read_program(File, Items) :-
	open(File, read, In, [encoding(utf8), bom(false)]),
	read_items(In, Items),
	close(In).

read_items(In, Items) :-
	character_count(In, Start),
	catch(read_term(In, Term, [module(user), subterm_positions(Position), variable_names(Names)]), Error, true),
	(	nonvar(Error)
	->	report_unreadable(Error, Start), read_items(In, Items)
	;	Term == end_of_file
	->	Items = []
	;	offset(Position, Start, Offset),
		(	subsumes_term((:- _), Term), Term = (:- Directive), consults(Directive, Files)
		->	(	reporting(Offset, consulted_items(Files, Consulted)) -> append(Consulted, Rest, Items) ; Items = Rest )
		;	reporting(Offset, read_item(Term, Position, Item, ItemPosition))
		->	Items = [item(Item, ItemPosition, Names)|Rest]
		;	Items = Rest
		),
		read_items(In, Rest)
	).

report_unreadable(error(syntax_error(What), Place), Start) :- !,
	(	compound(Place), arg(4, Place, Offset), integer(Offset) -> true ; Offset = Start ),
	report_error(Offset, error(syntax_error(What), _)).
report_unreadable(Error, Start) :- report_error(Start, Error).

read_item(Term, _, _, _) :- var(Term), !, raise("a variable cannot be a clause", []).
read_item((?- Goal), Position, Item, ItemPosition) :- !, read_item((:- Goal), Position, Item, ItemPosition).
read_item((:- Goal), Position, (:- Remaining), Position) :- !, apply_directive(Goal, Remaining).
read_item((Head --> Body), Position, Clause, ClausePosition) :- !,
	dcg_translate_rule((Head --> Body), Position, Clause, ClausePosition).
read_item(Clause, Position, Clause, Position).

apply_directive(Goal, Goal) :- var(Goal), !.
apply_directive((First, Second), (Left, Right)) :- !, apply_directive(First, Left), apply_directive(Second, Right).
% The library has moved, and most programs still use its old name.
apply_directive(Goal, true) :- Goal == use_module(library(http/json)), !, user:use_module(library(json)).
apply_directive(param(Key, _), true) :- !, declare_param(Key, _).
apply_directive(param(Key, _, Default), true) :- !, declare_param(Key, Name), assertz(param_default(Name, Default)).
apply_directive(Goal, true) :- ground(Goal), affects_reading(Goal), !, user:Goal.
apply_directive(Goal, Goal).

affects_reading(op(_, _, _)).
affects_reading(set_prolog_flag(Flag, _)) :- memberchk(Flag, [double_quotes, back_quotes]).
affects_reading(Goal) :- loads_library(Goal).

declare_param(Key, Name) :- atom_string(Name, Key), assertz(declared_param(Name)).

% Positions may be missing in part, as in a translated grammar rule.
offset(Position, _, Offset) :- nonvar(Position), arg(1, Position, Offset), integer(Offset), !.
offset(_, Default, Default).

argument_position(Position, _, _) :- var(Position), !.
argument_position(parentheses_term_position(_, _, Inner), Index, Position) :- !,
	argument_position(Inner, Index, Position).
argument_position(term_position(_, _, _, _, Positions), Index, Position) :-
	is_list(Positions), nth1(Index, Positions, Position), !.
argument_position(_, _, _).

report(Offset, Format, Arguments) :-
	message_text(Format, Arguments, Message),
	assertz(problem(Offset, Message)).

report_error(Offset, Error) :- error_text(Error, Message), assertz(problem(Offset, Message)).

% Fails, after noting the problem, if Goal throws.
reporting(Offset, Goal) :- catch(Goal, Error, (report_error(Offset, Error), fail)).
