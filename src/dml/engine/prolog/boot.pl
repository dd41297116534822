% Loads the other files into one module. They are read and asserted, which is ten times faster than consulting them,
% so they can use grammar rules but no other expansion.
%
% The program lives in `user`, which inherits DML's builtins from `dml`. That is why its own definitions win.
:- module(dml_runtime, []).
:- set_module(base(system)).

boot :-
	load_parts([
		bridge, errors, gas, reader, declarations, template, compiler, static_calls, unsupported, builtins, tasks,
		tools, files, consult, advice, main
	]),
	main.

load_parts([]).
load_parts([Part|Parts]) :-
	atomic_list_concat(['/runtime/', Part, '.pl'], File),
	open(File, read, In),
	repeat,
	read_term(In, Term, [module(dml_runtime)]),
	(	Term == end_of_file
	->	!, close(In), load_parts(Parts)
	;	load_term(Term), fail
	).

load_term((:- Directive)) :- !, once(Directive).
load_term((Head --> Body)) :- !, dcg_translate_rule((Head --> Body), Clause), assertz(Clause).
load_term(Clause) :- assertz(Clause).
