% What a program cannot use. Left alone, most of these would quietly act on the engine's empty file system.

unsupported(": load a library that the engine has, or a workspace file with consult/1", [
	'[|]'/2, ensure_loaded/1, use_module/1, use_module/2, load_files/1, load_files/2, include/1, reexport/1, reexport/2,
	autoload/1, autoload/2
]).
unsupported(": use read_file/2, write_file/2 or open/3 on workspace files", [
	see/1, tell/1, append/1, read_file_to_codes/3, read_file_to_terms/3, access_file/2, size_file/2, time_file/2,
	same_file/2, read_link/3, directory_member/3, expand_file_name/2, absolute_file_name/2, absolute_file_name/3,
	working_directory/2, chdir/1, ensure_directory/1, delete_directory_and_contents/1, delete_directory_contents/1,
	rename_file/2, copy_file/2, copy_directory/2, link_file/3, chmod/2, csv_read_file/2, csv_read_file/3,
	csv_write_file/2, csv_write_file/3, phrase_from_file/2, phrase_from_file/3
]).
unsupported(": a program has no standard input", [
	read/1, read_term/2, get_char/1, get_code/1, get_byte/1, peek_char/1, peek_code/1, get_single_char/1
]).
unsupported(": reach the host through exec/2", [shell/0, shell/1, shell/2, getenv/2, setenv/2, js_run_script/1]).
unsupported(": end the run with answer/1 or give_up/1", [halt/0, halt/1]).
unsupported("", [
	choose/4, rate/4, verify/3, probability/3, holds/2, holds/3,
	judge/2, with_judgment/2, require_judgment/2, with_reasoning/2, with_recipe/2, llm/2, sample_token/2, sample_token/3,
	module/2, if/1, elif/1, else/0, endif/0, (initialization)/2
]).

unsupported_call(Name, Arity, Message) :-
	unsupported(Reason, Indicators),
	memberchk(Name/Arity, Indicators), !,
	(	Name == '[|]' -> What = "[File]" ; What = Name/Arity ),
	format(string(Message), "~w is not supported~w", [What, Reason]).

unsupported_definition(Head, What) :- functor(Head, Name, Arity, _), unsupported_definition(Name, Arity, What).

unsupported_definition(term_expansion, Arity, "term expansion is") :- memberchk(Arity, [2, 4]).
unsupported_definition(goal_expansion, Arity, "goal expansion is") :- memberchk(Arity, [2, 4]).
unsupported_definition(:, 2, "clauses for other modules are").
unsupported_definition(:=, 2, "functions on dicts are").
unsupported_definition('[|]', 2, "a list of clauses is").

loads_library(Goal) :-
	(	Goal = use_module(Files) ; Goal = use_module(Files, _) ; Goal = ensure_loaded(Files) ),
	ground(Goal),
	(	is_list(Files) -> maplist(is_supported_library, Files) ; is_supported_library(Files) ), !.

% CHR needs term expansion, and the other two need JavaScript.
is_supported_library(library(Name)) :- \+ memberchk(Name, [chr, wasm, dom]).

% Lint cannot see a goal that is built at run time.
refuse_unsupported_calls :-
	forall(
		(	unsupported(_, Indicators),
			member(Name/Arity, Indicators),
			\+ memberchk(Name, [use_module, ensure_loaded]),
			functor(Head, Name, Arity)
		),
		(	redefine_system_predicate(dml:Head), assertz((dml:Head :- refuse_call(Name, Arity))) )).

refuse_call(Name, Arity) :- unsupported_call(Name, Arity, Message), end_with_error(dml_error(Message)).
