% Loads workspace files into the program. Directives read while it loads; goals read through an effect.

:- dynamic consulted/1, consults_at_run_time/0.

:- redefine_system_predicate(dml:consult(_)).
dml:consult(Files) :- consult_now(Files).

consults(Goal, _) :- var(Goal), !, fail.
consults(consult(Files), Files).
consults([File|Files], [File|Files]).
consults(Goal, File) :-
	(	Goal = use_module(File) ; Goal = use_module(File, _) ; Goal = ensure_loaded(File) ),
	( atom(File) ; string(File) ), !.

% The items of the files that are not loaded yet, so that a cycle ends.
consulted_items([], []) :- !.
consulted_items([File|Files], Items) :- !,
	consulted_items(File, First),
	consulted_items(Files, Rest),
	append(First, Rest, Items).
consulted_items(library(Name), []) :- !, user:use_module(library(Name)).
consulted_items(File, Items) :-
	find_source(File, Path, Text),
	(	consulted(Path)
	->	Items = []
	;	assertz(consulted(Path)), read_consulted(Path, Text, Items)
	).

find_source(File, Path, Text) :-
	term_text(File, Written),
	(	string_concat("./", Name, Written) -> true ; Name = Written ),
	member(Ending, ["", ".dml", ".pl"]),
	string_concat(Name, Ending, Path),
	(	nb_current(dml_gas, _)
	->	dml:exists_file(Path), read_workspace_file(Path, Text)
	;	send(_{type: include, path: Path}), receive(Reply),
		(	Reply = ok(Text) -> true ; Ending == ".pl", raise("~w cannot be consulted: ~w", [Name, Reply]) )
	), !.
find_source(File, _, _) :- raise("~w cannot be consulted: there is no such file", [File]).

% Each file has a range of offsets to itself, from which the host tells the file. See SOURCE_STRIDE in source.ts.
read_consulted(Path, Saved, Items) :-
	(	string_concat("\xFEFF\", Unmarked, Saved) -> true ; Unmarked = Saved ),
	atomic_list_concat(Lines, '\r\n', Unmarked),
	atomic_list_concat(Lines, '\n', Text),
	send(_{type: source, path: Path, text: Text}),
	aggregate_all(count, consulted(_), Number),
	Base is Number << 23,
	atom_concat('/consulted', Number, Copy),
	setup_call_cleanup(open(Copy, write, Out, [encoding(utf8)]), (write(Out, Text), nl(Out)), close(Out)),
	open(Copy, read, In, [encoding(utf8), bom(false)]),
	set_stream_position(In, '$stream_position'(Base, 1, 0, 0)),
	read_items(In, Found),
	close(In),
	exclude(is_module_header, Found, Items).

is_module_header(item(Term, _, _)) :- subsumes_term((:- module(_, _)), Term).

% Lint cannot know what such a file defines, and the predicates must stay open to it.
note_run_time_consult :- note_unknown_assert, assertz(consults_at_run_time).

consult_now(Files) :-
	retractall(problem(_, _)),
	consulted_items(Files, Items),
	declare_predicates(Items),
	maplist(compile_item, Items, Compiled),
	(	problem(Offset, Message) -> throw(dml_error_at(Offset, Message)) ; true ),
	forall(member(Item, Compiled), ( Item = directive(_, _) -> true ; install(Item) )),
	forall(member(directive(Written, Goal), Compiled), run_directive(Written-Goal)).
