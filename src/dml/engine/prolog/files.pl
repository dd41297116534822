% Workspace files. Only the host sees a program's paths, so none of them can name a file of the engine.

dml:read_file(Path, Text) :- read_workspace_file(Path, Text).
dml:read_file_to_string(Path, Text, _Options) :- read_workspace_file(Path, Text).
dml:write_file(Path, Term) :- term_text(Term, Text), file_effect(write, Path, _{text: Text}, _).
dml:append_file(Path, Term) :- term_text(Term, Text), file_effect(append, Path, _{text: Text}, _).
dml:exists_file(Path) :- file_effect(exists_file, Path, _{}, true).
dml:exists_directory(Path) :- file_effect(exists_directory, Path, _{}, true).
dml:make_directory(Path) :- file_effect(make_directory, Path, _{}, _).
dml:make_directory_path(Path) :- file_effect(make_directory_path, Path, _{}, _).
dml:delete_file(Path) :- file_effect(delete_file, Path, _{}, _).
dml:delete_directory(Path) :- file_effect(delete_directory, Path, _{}, _).
dml:directory_files(Path, Entries) :-
	file_effect(directory_files, Path, _{}, Names),
	maplist(atom_string, Atoms, Names),
	Entries = Atoms.

read_workspace_file(Path, Text) :- file_effect(read, Path, _{}, Text).

file_effect(Operation, Path, Fields, Value) :-
	text_to_string(Path, PathText),
	put_dict(_{kind: file, operation: Operation, path: PathText}, Fields, Request),
	effect(Request, Reply),
	(	_{error: Kind, message: Message} :< Reply
	->	file_error(Kind, Operation, Path, Formal), throw(error(Formal, context(_, Message)))
	;	get_dict(value, Reply, Value)
	).

file_error(Kind, Operation, Path, Formal) :-
	file_action(Operation, Action, Type),
	(	Kind == "missing" -> Formal = existence_error(Type, Path) ; Formal = permission_error(Action, Type, Path) ).

% The words that SWI-Prolog uses in its own errors.
file_action(read, open, source_sink).
file_action(write, open, source_sink).
file_action(append, open, source_sink).
file_action(exists_file, access, file).
file_action(exists_directory, access, directory).
file_action(directory_files, read, directory).
file_action(make_directory, create, directory).
file_action(make_directory_path, create, directory).
file_action(delete_file, delete, file).
file_action(delete_directory, delete, directory).

% A stream is opened on a scratch copy in the engine's memory, so every stream predicate works on it.
% unsaved_stream(Stream, Mode, Path, Scratch), oldest first.
% flushed(Scratch, Bytes): how much of the copy the host has already.
:- dynamic unsaved_stream/4, flushed/2.

% Calls of ISO builtins skip `dml`, so these go in `user`.
replace_iso_builtin(Head, Body) :-
	redefine_system_predicate(user:Head),
	assertz((user:Head :- Body)),
	functor(Head, Name, Arity),
	compile_predicates([user:Name/Arity]).

:- replace_iso_builtin(open(Path, Mode, Stream), open_workspace_file(Path, Mode, Stream, [])).
:- replace_iso_builtin(open(Path, Mode, Stream, Options), open_workspace_file(Path, Mode, Stream, Options)).
:- replace_iso_builtin(close(Stream), close_stream(Stream, [])).
:- replace_iso_builtin(close(Stream, Options), close_stream(Stream, Options)).
:- replace_iso_builtin(flush_output(Stream), flush_stream(Stream)).
:- replace_iso_builtin(flush_output, (current_output(Stream), flush_stream(Stream))).

open_workspace_file(Path, Mode, Stream, Options) :-
	text_to_string(Path, PathText),
	(	atom(Mode), memberchk(Mode, [read, write, append])
	->	true
	;	throw(error(domain_error(io_mode, Mode), _))
	),
	flag(dml_streams, Number, Number + 1),
	atom_concat('/tmp/stream', Number, Scratch),
	(	Mode == read
	->	read_workspace_file(Path, Text),
		setup_call_cleanup(open(Scratch, write, Out, [encoding(utf8)]), write(Out, Text), close(Out)),
		call_cleanup(open_scratch(Scratch, read, Stream, Options), delete_file(Scratch))
	;	open_scratch(Scratch, write, Stream, Options),
		stream_handle(Stream, Handle),
		assertz(unsaved_stream(Handle, Mode, Path, Scratch))
	),
	atom_string(Name, PathText),
	set_stream(Stream, file_name(Name)).

% Text crosses to the host as characters, so the copy is UTF-8 whatever the program asks for.
open_scratch(Scratch, Mode, Stream, Options) :-
	open(Scratch, Mode, Stream, Options),
	(	stream_property(Stream, type(text)) -> set_stream(Stream, encoding(utf8)) ; true ).

stream_handle(Alias, Handle) :- atom(Alias), stream_property(Found, alias(Alias)), !, Handle = Found.
stream_handle(Handle, Handle).

close_stream(Stream, Options) :-
	stream_handle(Stream, Handle),
	close(Stream, Options),
	(	unsaved_stream(Handle, _, _, _) -> save_stream(Handle) ; true ).

flush_stream(Stream) :-
	stream_handle(Stream, Handle),
	flush_output(Stream),
	(	unsaved_stream(Handle, Mode, Path, Scratch) -> send_written(Mode, Path, Scratch) ; true ).

save_stream(Handle) :-
	once(retract(unsaved_stream(Handle, Mode, Path, Scratch))),
	call_cleanup(send_written(Mode, Path, Scratch), delete_file(Scratch)).

send_written(_, _, Scratch) :- is_flushed(Scratch), !.
send_written(Mode, Path, Scratch) :-
	(	flushed(Scratch, From) -> Operation = append ; From = 0, Operation = Mode ),
	setup_call_cleanup(
		open(Scratch, read, In, [encoding(utf8), bom(false)]),
		( seek(In, From, bof, _), read_string(In, _, Text) ),
		close(In)),
	file_effect(Operation, Path, _{text: Text}, _),
	size_file(Scratch, Bytes),
	retractall(flushed(Scratch, _)),
	assertz(flushed(Scratch, Bytes)).

is_flushed(Scratch) :- flushed(Scratch, Bytes), size_file(Scratch, Bytes).

% A stream may have been closed behind close/1, by told/0 say.
save_open_streams :-
	forall(unsaved_stream(Handle, _, Path, _),
		(	( is_stream(Handle) -> close(Handle) ; true ),
			( save_stream(Handle) -> true ; raise("~w could not be written.", [Path]) )
		)).

name_unsaved_streams :-
	forall(
		(	unsaved_stream(Handle, _, Path, Scratch),
			( is_stream(Handle) -> flush_output(Handle) ; true ),
			\+ is_flushed(Scratch)
		),
		(	format_text("~w was still open, so what was last written to it is not saved.", [Path], Text),
			send(_{type: output, text: Text})
		)).

% A run that ends well saves what it left open. One that fails does not put half a file in place of a whole one.
% Either way, this clause then fails into the one that ends the run.
:- asserta((end_run(Outcome) :-
	get_dict(kind, Outcome, Kind),
	(	memberchk(Kind, [answered, succeeded])
	->	catch(save_open_streams, Error, end_with_error(Error))
	;	without_gas(name_unsaved_streams)
	),
	fail
)).
