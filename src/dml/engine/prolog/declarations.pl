% Works out which predicates are the program's own, before any body is compiled.

:- dynamic own/2, changeable/2, source_rule/2, asserts_unknown_terms/0.

declare_predicates(Items) :-
	forall(member(item(Term, Position, _), Items), declare_clause(Term, Position)),
	forall(
		(	member(item(Term, Position, _), Items), changed_predicate(Term, Name, Arity) ),
		declare_changeable(Name, Arity, Position)).

declare_clause((:- _), _) :- !.
declare_clause((Declaration :- _), _) :- tool_declaration(Declaration, _, _), !.
declare_clause(Fact, _) :- tool_declaration(Fact, _, _), !.
declare_clause(Clause, Position) :-
	clause_parts(Clause, Head, Body),
	offset(Position, 0, Offset),
	(	\+ callable(Head)
	->	report(Offset, "~q cannot be the head of a clause", [Head])
	;	unsupported_definition(Head, What)
	->	report(Offset, "~w not supported", [What])
	;	functor(Head, Name, Arity, _),
		declare_own(Name, Arity, Offset),
		assertz(source_rule(Head, Body))
	).

clause_parts((Head :- Body), Head, Body) :- !.
clause_parts((Left => Body), Head, Body) :- !, ( nonvar(Left), Left = (Head, _) -> true ; Head = Left ).
clause_parts(Head, Head, true).

declare_own(Name, Arity, _) :- own(Name, Arity), !.
declare_own(Name, Arity, _) :-
	\+ memberchk(Name/Arity, [answer/1, give_up/1, exec/2, open/3, open/4, close/1, close/2]),
	% Prolog's hooks in `user` must stay as they are.
	(	current_predicate(user:Name/Arity), functor(Head, Name, Arity), predicate_property(user:Head, multifile)
	->	assertz(changeable(Name, Arity))
	;	catch(dynamic(user:Name/Arity), error(permission_error(_, _, _), _), fail)
	), !,
	assertz(own(Name, Arity)).
declare_own(Name, Arity, Offset) :-
	report(Offset, "~q is built in and cannot be redefined; give yours another name", [Name/Arity]).

declare_changeable(Name, Arity, _) :- changeable(Name, Arity), !.
declare_changeable(Name, Arity, Position) :-
	offset(Position, 0, Offset),
	declare_own(Name, Arity, Offset),
	assertz(changeable(Name, Arity)).

% A predicate that Term, anywhere inside, declares dynamic or changes.
changed_predicate(Term, _, _) :- atom(Term), is_assert(Term), note_unknown_assert, fail.
changed_predicate(Term, Name, Arity) :-
	compound(Term),
	(	compound_name_arguments(Term, Verb, [Subject|Options]),
		length([Subject|Options], VerbArity),
		VerbArity =< 2,
		\+ own(Verb, VerbArity),
		changes(Verb, Subject, Name, Arity)
	;	arg(_, Term, Argument),
		changed_predicate(Argument, Name, Arity)
	).

changes(dynamic, Declared, Name, Arity) :- indicator(Declared, Name, Arity).
changes(Verb, Clause, Name, Arity) :-
	(	is_assert(Verb) -> true ; memberchk(Verb, [retract, retractall]) ),
	(	nonvar(Clause), clause_parts(Clause, Head, _), callable(Head), Head \= _:_, \+ is_dict_access(Head, _, _)
	->	functor(Head, Name, Arity, _)
	;	note_unknown_assert, fail
	).

is_assert(assert).
is_assert(asserta).
is_assert(assertz).

note_unknown_assert :- ( asserts_unknown_terms -> true ; assertz(asserts_unknown_terms) ).

indicator(Declared, _, _) :- var(Declared), !, fail.
indicator(Name/Arity, Name, Arity) :- atom(Name), integer(Arity).
indicator(Name//Visible, Name, Arity) :- atom(Name), integer(Visible), Arity is Visible + 2.
indicator(Declared as _, Name, Arity) :- indicator(Declared, Name, Arity).
indicator(user:Declared, Name, Arity) :- indicator(Declared, Name, Arity).
indicator((First, Rest), Name, Arity) :- ( indicator(First, Name, Arity) ; indicator(Rest, Name, Arity) ).
indicator([First|Rest], Name, Arity) :- ( indicator(First, Name, Arity) ; indicator(Rest, Name, Arity) ).

% After `Fact = seen(1), assertz(Fact)`, seen/1 is no mistake: its name occurs more often than it is called.
may_be_asserted(Name, CallCount, Items) :-
	asserts_unknown_terms,
	aggregate_all(count,
		(	member(item(Term, _, _), Items), sub_term(Part, Term), callable(Part), functor(Part, Name, _, _) ),
		Count),
	Count > CallCount.

% Static code runs faster.
freeze_predicates :- asserts_unknown_terms, !.
freeze_predicates :-
	findall(Name/Arity, (own(Name, Arity), \+ changeable(Name, Arity)), Indicators),
	compile_predicates(user:Indicators).

:- dynamic known_modes/3.

% Which arguments are goals, in the notation of meta_predicate/1, or `none`.
argument_modes(Name, Arity, Modes) :- known_modes(Name, Arity, Known), !, Modes = Known.
argument_modes(Name, Arity, Modes) :-
	% The placeholder ends the search in a recursive predicate.
	assertz(known_modes(Name, Arity, none), Placeholder),
	functor(Head, Name, Arity),
	(	find_modes(Head, Found) -> true ; Found = none ),
	erase(Placeholder),
	assertz(known_modes(Name, Arity, Found)),
	Modes = Found.

find_modes('|'(_, _), '|'(0, 0)) :- !.
find_modes(Head, Modes) :-
	functor(Head, Name, Arity),
	(	own(Name, Arity)
	->	findall(Mode, (between(1, Arity, Index), inferred_mode(Head, Index, Mode)), List),
		Modes =.. [Name|List]
	;	predicate_property(user:Head, meta_predicate(Modes))
	).

% The program's own retry(Goal) needs no declaration: an argument that it never takes apart, and calls, is a goal.
inferred_mode(Head, Index, inferred(Extra)) :-
	\+ ( source_rule(Head, _), arg(Index, Head, Pattern), nonvar(Pattern) ),
	source_rule(Head, Body),
	arg(Index, Head, Variable),
	calls_variable(Body, 0, Variable, Extra), !.
inferred_mode(_, _, ?).

calls_variable(Goal, Extra, Variable, Extra) :- Goal == Variable, !.
calls_variable(Goal, Extra, Variable, Found) :-
	compound(Goal),
	functor(Goal, Name, Given, _),
	Arity is Given + Extra,
	argument_modes(Name, Arity, Modes),
	compound(Modes),
	arg(Index, Goal, Argument),
	arg(Index, Modes, Mode),
	(	integer(Mode) -> Added = Mode ; Mode = inferred(Added) ),
	calls_variable(Argument, Added, Variable, Found).
