% Rewrites and checks the goals of a clause. Data is left as written, apart from dict access.
%
% A scope is scope(VariableNames, Offset, Certainty). Certainty is `guessed` inside an argument that is only inferred
% to be a goal, where an unknown predicate may be data after all.

:- dynamic unknown_call/2.

compile_item(item(Term, Position, Names), Compiled) :-
	offset(Position, 0, Offset),
	compile_term(Term, Position, scope(Names, Offset, certain), Compiled).

compile_term((:- Goal), Position, Scope, directive(Goal, Compiled)) :- !,
	argument_position(Position, 1, GoalPosition),
	without_static_calls(compile_goal(Goal, GoalPosition, Scope, Compiled)).
compile_term((Declaration :- Body0), Position, Scope, tool(Name, Description, InputNames, Head, Body)) :-
	tool_declaration(Declaration, Head, Description), !,
	argument_position(Position, 2, BodyPosition),
	compile_goal(Body0, BodyPosition, Scope, Body),
	Head =.. [Name|Arguments],
	(	append(Inputs, [_], Arguments) -> true ; Inputs = [] ),
	arg(1, Scope, Names),
	foldl(input_name(Names), Inputs, InputNames, 1, _).
compile_term((Head0 :- Body0), Position, Scope, clause(Offset, (Head :- Body))) :- !,
	arg(2, Scope, Offset),
	argument_position(Position, 2, BodyPosition),
	compile_goal(Body0, BodyPosition, Scope, Body1),
	phrase(data(Head0, Head), Accesses),
	conjunction([Body1|Accesses], Body).
compile_term((Left0 => Body0), Position, Scope, clause(Offset, Clause)) :- !,
	arg(2, Scope, Offset),
	argument_position(Position, 2, BodyPosition),
	(	nonvar(Left0), Left0 = (Head, Guard0)
	->	compile_goal(Guard0, _, Scope, Guard), Clause = ?=>(Head, (Guard, !, Body))
	;	Clause = (Left0 => Body)
	),
	compile_goal(Body0, BodyPosition, Scope, Body).
% A tool with no body offers nothing.
compile_term(Fact, _, _, directive(true, true)) :- tool_declaration(Fact, _, _), !.
compile_term(Fact, _, Scope, Compiled) :- compile_term((Fact :- true), _, Scope, Compiled).

tool_declaration(Declaration, Head, Description) :-
	nonvar(Declaration),
	(	Declaration = tool(Head, Description) -> true ; Declaration = tool(Head), Description = "" ),
	callable(Head).

input_name(Names, Input, Name, Number, Next) :-
	Next is Number + 1,
	(	member(Name=Variable, Names), Variable == Input -> true ; atom_concat(arg, Number, Name) ).

compile_goal(Goal0, Position, Scope, Goal) :-
	phrase(closure(Goal0, 0, Position, Scope, Goal1), Goals, [Goal1]),
	conjunction(Goals, Plain),
	marked(Goal0, Position, Scope, Plain, Goal).

% Only in the replay that looks for the place of an error, so that an ordinary run pays nothing for it.
marked(Written, Position, scope(_, _, certain), Plain, (nb_setval(dml_at, From-To), Plain)) :-
	nb_current(dml_locating, true),
	nonvar(Position),
	\+ ( callable(Written), functor(Written, Name, _, _), memberchk(Name, [',', ;, '|', ->, *->, !, true]) ),
	arg(1, Position, From), arg(2, Position, To), integer(From), integer(To), !.
marked(_, _, _, Goal, Goal).

conjunction([Goal], Goal) :- !.
conjunction([Goal|Goals], (Goal, Rest)) :- conjunction(Goals, Rest).

% A goal that gets Extra more arguments when called. The grammar collects dict accesses to run before it.
closure(Goal, _, _, _, Goal) --> { var(Goal) }, !.
closure(Goal0, _, _, _, Goal) --> { is_dict_access(Goal0, _, _) }, !, data(Goal0, Goal).
closure(Goal0, Extra, Position, scope(Names, Outer, Certainty), Goal) -->
	{ offset(Position, Outer, Offset) },
	located_closure(Goal0, Extra, Position, scope(Names, Offset, Certainty), Goal).

located_closure(Goal, _, _, scope(_, Offset, _), Goal) -->
	{ \+ callable(Goal) }, !,
	{ report(Offset, "~q is not a goal", [Goal]) }.
located_closure(Goal, 0, _, scope(_, _, certain), dml_runtime:consult_now(Files)) -->
	{ consults(Goal, Files), \+ own(consult, 1) }, !,
	{ note_run_time_consult }.
located_closure(Module:Goal0, Extra, Position, Scope, Module:Goal) --> !,
	(	{ Module == user }
	->	{ argument_position(Position, 2, Inner) }, closure(Goal0, Extra, Inner, Scope, Goal)
	;	{ check_qualified_call(Module, Goal0, Extra, Scope) }, data(Goal0, Goal)
	).
located_closure(Parameters>>Body0, Extra, Position, Scope, Parameters>>Body) -->
	{ lambda_arity(Parameters, Taken), \+ own(>>, _) }, !,
	{ Left is max(0, Extra - Taken), argument_position(Position, 2, Inner) },
	argument(Left, Body0, Inner, Scope, Body).
located_closure(Goal0, Extra, Position, Scope, Goal) -->
	{	functor(Goal0, Name, Given, _),
		Arity is Given + Extra,
		check_call(Goal0, Name, Arity, Scope)
	},
	(	{ Given =:= 0 }
	->	{ Goal = Goal0 }
	;	{ compound_name_arguments(Goal0, Name, Arguments0), argument_modes(Name, Arity, Modes) },
		arguments(Arguments0, 1, Modes, Position, Scope, Arguments1),
		{	builtin_arguments(Name, Arity, Arguments0, Scope, Arguments1, Arguments),
			compound_name_arguments(Goal, Name, Arguments)
		}
	).

lambda_arity(Parameters, Arity) :- is_list(Parameters), !, length(Parameters, Arity).
lambda_arity(Parameters, Arity) :- nonvar(Parameters), Parameters = _/List, lambda_arity(List, Arity).

arguments([], _, _, _, _, []) --> [].
arguments([Argument0|Arguments0], Index, Modes, Position, Scope, [Argument|Arguments]) -->
	{	( compound(Modes) -> arg(Index, Modes, Mode) ; Mode = (?) ),
		argument_position(Position, Index, Inner),
		Next is Index + 1
	},
	argument(Mode, Argument0, Inner, Scope, Argument),
	arguments(Arguments0, Next, Modes, Position, Scope, Arguments).

argument(0, Goal0, Position, Scope, Goal) --> !, { compile_goal(Goal0, Position, Scope, Goal) }.
argument(_, Variable, _, _, Variable) --> { var(Variable) }, !.
argument(Extra, Goal0, Position, Scope, Goal) --> { integer(Extra) }, !, closure(Goal0, Extra, Position, Scope, Goal).
argument(inferred(Extra), Goal0, Position, scope(Names, Offset, _), Goal) -->
	{ callable(Goal0), Goal0 \= [_|_] }, !,
	argument(Extra, Goal0, Position, scope(Names, Offset, guessed), Goal).
argument(^, Free^Goal0, Position, Scope, Free^Goal) --> !,
	{ argument_position(Position, 2, Inner) },
	argument(^, Goal0, Inner, Scope, Goal).
% Variables that dict access brings in must not split the solutions of bagof/3.
argument(^, Goal0, Position, Scope, Quantified) --> !,
	{	compile_goal(Goal0, Position, Scope, Goal),
		term_variables(Goal0, Written),
		term_variables(Written-Goal, All),
		append(Written, Added, All),
		( Added == [] -> Quantified = Goal ; Quantified = Added^Goal )
	}.
argument(//, Rule0, Position, Scope, Rule) -->
	{ callable(Rule0), functor(Rule0, Name, _, _), \+ memberchk(Name, [',', ;, '|', ->, *->, \+, !, {}, '[|]']) }, !,
	closure(Rule0, 2, Position, Scope, Rule).
argument(_, Term0, _, _, Term) --> data(Term0, Term).

data(Term, Term) --> { \+ compound(Term) }, !.
data(Term0, Term) -->
	{ compound_name_arguments(Term0, Name, Arguments0) },
	data_list(Arguments0, Arguments),
	(	{ is_dict_access(Term0, _, _) }
	->	{ append(Arguments, [Term], WithResult), Access =.. ['.'|WithResult] }, [Access]
	;	{ compound_name_arguments(Term, Name, Arguments) }
	).

data_list([], []) --> [].
data_list([Term0|Terms0], [Term|Terms]) --> data(Term0, Term), data_list(Terms0, Terms).

is_dict_access(Term, Dict, Key) :- compound(Term), compound_name_arguments(Term, '.', [Dict, Key]).

check_call(_, Name, Arity, _) :- own(Name, Arity), !.
% Loaded now, so that the predicates it exports are known.
check_call(Goal, _, _, scope(_, Offset, _)) :- loads_library(Goal), !, ignore(reporting(Offset, user:Goal)).
check_call(_, Name, Arity, scope(_, Offset, _)) :-
	unsupported_call(Name, Arity, Message), !,
	report(Offset, "~w", [Message]).
check_call(_, Name, Arity, _) :- is_defined(user, Name, Arity), !.
check_call(_, _, _, scope(_, _, guessed)) :- !.
check_call(_, Name, Arity, scope(_, Offset, _)) :- assertz(unknown_call(Name/Arity, Offset)).

check_qualified_call(Module, Goal, Extra, scope(_, Offset, certain)) :-
	atom(Module),
	callable(Goal), !,
	functor(Goal, Name, Given, _),
	Arity is Given + Extra,
	(	unsupported_call(Name, Arity, Message)
	->	report(Offset, "~w", [Message])
	;	( is_defined(Module, Name, Arity) ; asserts_unknown_terms )
	->	true
	;	report(Offset, "~q is not defined", [Module:Name/Arity])
	).
check_qualified_call(_, _, _, _).

is_defined(_, call, _) :- !.
is_defined(_, '|', 2) :- !.
is_defined(Module, Name, Arity) :- functor(Head, Name, Arity), predicate_property(Module:Head, defined).

report_unknown_calls(_) :- consults_at_run_time, !.
report_unknown_calls(Items) :-
	forall(
		(	bagof(Offset, unknown_call(Name/Arity, Offset), Offsets),
			length(Offsets, Count),
			\+ may_be_asserted(Name, Count, Items),
			member(Offset, Offsets)
		),
		(	own(Name, Other)
		->	report(Offset, "~q is not defined, but ~q is", [Name/Arity, Name/Other])
		;	predicate_suggestion(Name, Advice), report(Offset, "~q is not defined~w", [Name/Arity, Advice])
		)).

% Written holds the arguments as in the source, before dict access was moved out of them.
builtin_arguments(Name, Arity, _, _, Arguments, Arguments) :- own(Name, Arity), !.
builtin_arguments(Name, 2, [Tools|_], scope(_, Offset, _), Arguments, Arguments) :-
	memberchk(Name, [with_tools, without_tools]), !,
	note_scope(Tools, Offset).
builtin_arguments(with_rollback, 1, _, scope(_, Offset, _), Arguments, Arguments) :- !,
	note_call(Offset, _{kind: rollback}).
builtin_arguments(exec, 2, [Written|_], scope(_, Offset, _), Arguments, Arguments) :- !, note_exec(Offset, Written).
builtin_arguments(Name, Arity, _, scope(Names, Offset, _), [Text0|Outputs], [Text|Outputs]) :-
	takes_text(Name, Arity, Kind), !,
	(	( string(Text0) ; atom(Text0) )
	->	compile_template(Text0, Names, Offset, Text1)
	;	Text1 = Text0
	),
	note_text(Kind, Offset, Text1),
	(	Kind == task
	->	maplist(source_name(Names, Offset), Outputs, OutputNames), Text = '$named'(Text1, OutputNames)
	;	Text = Text1
	).
builtin_arguments(_, _, _, _, Arguments, Arguments).

takes_text(task, Arity, task) :- Arity =< 5.
takes_text(prompt, Arity, task) :- Arity =< 4.
takes_text(input, 2, other).
takes_text(output, 1, output).
takes_text(yield, 1, output).
takes_text(Name, 1, other) :- memberchk(Name, [answer, give_up, log, system, user]).

source_name(Names, Offset, Output, Name) :-
	reporting(Offset, output_type(Output, _, Target)),
	member(Name=Variable, Names),
	Variable == Target, !.
source_name(_, _, _, 'Var').
