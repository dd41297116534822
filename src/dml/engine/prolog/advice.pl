% Near names, and warnings about backtracking that would pay for a call twice.

:- dynamic warning/2.

suggestion(Name, Candidates, Text) :-
	member(Near, Candidates),
	Near \== Name,
	dwim_match(Name, Near), !,
	format(string(Text), "; did you mean ~q?", [Near]).
suggestion(_, _, "").

predicate_suggestion(Name, Text) :-
	findall(Known,
		(	own(Known, _)
		;	member(Module, [dml, lists, apply, system]), current_predicate(Known, Module:_), \+ sub_atom(Known, 0, 1, _, $)
		),
		Candidates),
	suggestion(Name, Candidates, Text).

% Tool names in a scope are checked once every tool is known.
:- dynamic scoped_name/2.

note_scope(Names, Offset) :-
	forall(
		( is_list(Names), member(Given, Names), ( atom(Given) ; string(Given) ) ),
		( atom_string(Name, Given), assertz(scoped_name(Name, Offset)) )).

report_unknown_tools :-
	tool_names(Tools),
	forall(
		( \+ consults_at_run_time, scoped_name(Name, Offset), \+ memberchk(Name, Tools) ),
		( suggestion(Name, Tools, Advice), report(Offset, "~q is not a tool of this program~w", [Name, Advice]) )).

warn_about_backtracking(Items) :-
	forall(
		( member(item(Term, Position, _), Items), nonvar(Term), Term = (_ :- Body) ),
		( argument_position(Position, 2, BodyPosition), phrase(conjuncts(Body, BodyPosition), Goals), scan(Goals, settled) )).

conjuncts(Goal, Position) -->
	{ nonvar(Goal), Goal = (First, Rest) }, !,
	{ argument_position(Position, 1, Left), argument_position(Position, 2, Right) },
	conjuncts(First, Left), conjuncts(Rest, Right).
conjuncts(Goal, Position) --> [Goal-Position].

% The state is settled, choice (a choice point is open), or paid(Offset) (and backtracking to it would pay again).
scan([], _).
scan([Goal-Position|Goals], State) :-
	(	var(Goal) -> scan(Goals, State)
	;	Goal == ! -> scan(Goals, settled)
	;	State = paid(Offset), may_fail(Goal)
	->	assertz(warning(Offset,
			"if a later goal fails, backtracking repeats this paid call; wrap it in once/1, or add a cut, unless that is meant"))
	;	next_state(State, Goal, Position, Next), scan(Goals, Next)
	).

next_state(paid(Offset), _, _, paid(Offset)) :- !.
next_state(State, Goal, Position, Next) :-
	(	( State == choice ; leaves_choice(Goal) )
	->	(	is_paid(Goal, []) -> offset(Position, 0, Offset), Next = paid(Offset) ; Next = choice )
	;	Next = settled
	).

leaves_choice((Left ; _)) :- !, \+ ( nonvar(Left), Left = (_ -> _) ).
leaves_choice(Goal) :-
	callable(Goal),
	functor(Goal, Name, Arity, _),
	(	own(Name, Arity)
	->	functor(Head, Name, Arity),
		findall(Body, source_rule(Head, Body), Bodies),
		% Clauses that take their arguments apart usually exclude each other.
		(	Bodies = [true, true|_]
		;	source_rule(Head, Body), Head =.. [_|Arguments], maplist(var, Arguments), \+ commits(Body),
			(	Bodies = [First, _|_], First =@= Body ; phrase(conjuncts(Body, _), Goals), member(Inner-_, Goals), generates(Inner) )
		)
	;	generates(Goal)
	), !.

generates(Goal) :-
	callable(Goal),
	functor(Goal, Name, Arity, _),
	memberchk(Name/Arity, [member/2, between/3, repeat/0, select/3, permutation/2, label/1, labeling/2]).

commits(Body) :- phrase(conjuncts(Body, _), Goals), member(Goal-_, Goals), Goal == !, !.

is_paid(Term, Seen) :-
	callable(Term),
	functor(Term, Name, Arity, _),
	(	own(Name, Arity)
	->	\+ memberchk(Name/Arity, Seen),
		length(Seen, Depth), Depth < 4,
		functor(Head, Name, Arity),
		source_rule(Head, Body),
		is_paid(Body, [Name/Arity|Seen])
	;	( takes_text(Name, Arity, task) ; Name/Arity == exec/2 )
	->	true
	;	compound(Term), arg(_, Term, Inner), is_paid(Inner, Seen)
	), !.

may_fail(Goal) :-
	\+ (	callable(Goal),
		functor(Goal, Name, _, _),
		memberchk(Name, [
			true, answer, give_up, output, yield, log, system, user, format, write, writeln, nl, assertz, asserta, ignore
		])
	).
