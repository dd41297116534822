% The life of a program: load it, wait for the host, run it.

% With full autoloading these would read the library index, which takes 40 ms and which many programs never need.
:- set_prolog_flag(autoload, explicit).
:- use_module(library(lists)).
:- use_module(library(apply)).
:- set_prolog_flag(autoload, true).
:- set_prolog_flag(warn_override_implicit_import, false).
:- dynamic directive/3.

main :-
	open_bridge,
	% The double negation leaves nothing of the source on the stacks.
	catch(( \+ \+ load_program -> run_program ; refuse_program ), Error, end_with_error(Error)).

% Each stage stops at problems that would only make the next one report false ones.
load_program :-
	read_program('/program.dml', Items),
	\+ problem(_, _),
	declare_predicates(Items),
	maplist(compile_item, Items, Compiled),
	report_unknown_calls(Items),
	(	entry_arity(0, _) -> true ; report(0, "the program has no agent_main with 0 to 3 arguments", []) ),
	\+ problem(_, _),
	reverse(Compiled, LastFirst),
	foldl(mark_fallback, LastFirst, MarkedLastFirst, [], _),
	reverse(MarkedLastFirst, Marked),
	maplist(install, Marked),
	report_unknown_tools,
	\+ problem(_, _),
	warn_about_backtracking(Items),
	freeze_predicates,
	refuse_unsupported_calls.

refuse_program :-
	findall(Offset-Message, problem(Offset, Message), Found),
	sort(Found, Sorted),
	findall(_{offset: Offset, message: Message}, member(Offset-Message, Sorted), Problems),
	send(_{type: refused, problems: Problems}).

% Items come last first. Seen holds the arities of agent_main whose last clause has gone by.
mark_fallback(clause(Offset, (Head :- Body0)), clause(Offset, (Head :- Body)), Seen, [Arity|Seen]) :-
	functor(Head, agent_main, Arity, _),
	\+ memberchk(Arity, Seen), !,
	(	nonvar(Body0), Body0 = answer(Term) -> Body = dml_runtime:last_clause_answer(Head, Term) ; Body = Body0 ).
mark_fallback(Item, Item, Seen, Seen).

% A clause that was picked by its head alone is an ordinary answer.
last_clause_answer(Head, Term) :-
	(	findall(matched, clause(user:Head, _), [_, _|_]) -> answer(Term, true) ; answer(Term, false) ).

install(directive(Written, Goal)) :-
	(	nonvar(Goal), Goal = initialization(Deferred)
	->	assertz(directive(last, Written, Deferred))
	;	assertz(directive(first, Written, Goal))
	).
install(tool(Name, Description, InputNames, Head, Body)) :-
	assertz(program_tool(Name, Description, InputNames, Head, Body)).
install(clause(Offset, Clause)) :- ignore(reporting(Offset, assertz(user:Clause))).

entry_arity(ArgumentCount, Arity) :-
	member(Arity, [ArgumentCount, 1, 2, 3, 0]),
	Arity =< 3,
	functor(Head, agent_main, Arity),
	\+ \+ source_rule(Head, _), !.

run_program :-
	\+ \+ (
		static_calls(Calls),
		findall(_{offset: Offset, message: Message}, warning(Offset, Message), Warnings),
		send(_{type: loaded, calls: Calls, warnings: Warnings})
	),
	receive(_{args: Arguments, params: Params, memory: Messages, seed: Seed, gasLimit: Gas}),
	forall(get_dict(Name, Params, Value), assertz(run_param(Name, Value))),
	start_memory(Messages),
	set_random(seed(Seed)),
	entry_goal(Arguments, Entry),
	findall(Written-Goal, (member(When, [first, last]), directive(When, Written, Goal)), Directives),
	start_gas(Gas),
	maplist(run_directive, Directives),
	(	user:Entry -> end_run(_{kind: succeeded}) ; end_run(_{kind: no_solution}) ).

entry_goal(Arguments, Entry) :-
	length(Arguments, Count),
	entry_arity(Count, Arity),
	length(Taken, Arity),
	once(( append(Taken, _, Arguments) ; append(Arguments, _, Taken) )),
	Entry =.. [agent_main|Taken].

run_directive(_-Goal) :- user:Goal, !.
run_directive(Written-_) :- raise("A directive failed: ~q", [Written]).
