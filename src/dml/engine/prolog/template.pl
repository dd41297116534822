% Interpolation. A literal is taken apart at load, so text that arrives at run time is never scanned.

% Compiled is a string, or '$template'(Parts) when something must be filled in.
compile_template(Literal, Names, Offset, Compiled) :-
	atomic_list_concat([First|Segments], '{', Literal),
	template_parts(Segments, Names, Offset, Parts),
	(	maplist(atomic, Parts)
	->	atomics_string([First|Parts], Compiled)
	;	Compiled = '$template'([First|Parts])
	).

% Each segment is the text after an opening brace.
template_parts([], _, _, []).
template_parts(['', Segment|Segments], Names, Offset, ['{', Name, Rest|Parts]) :-
	placeholder(Segment, Name, Rest),
	sub_atom(Rest, 0, 1, _, '}'), !,
	template_parts(Segments, Names, Offset, Parts).
template_parts([Segment|Segments], Names, Offset, [Part, Rest|Parts]) :-
	(	placeholder(Segment, Name, Rest), resolve_name(Name, Names, Offset, Part)
	->	true
	;	Part = '{', Rest = Segment
	),
	template_parts(Segments, Names, Offset, Parts).

placeholder(Segment, Name, Rest) :-
	once(sub_atom(Segment, Length, 1, After, '}')),
	sub_atom(Segment, 0, Length, _, Name),
	atom_codes(Name, [First|Codes]),
	\+ between(0'0, 0'9, First),
	maplist(name_code, [First|Codes]),
	sub_atom(Segment, _, After, 0, Rest).

% The class of PLACEHOLDER in quote.ts. It takes all of non-ASCII, so that no two Unicode tables have to agree.
name_code(Code) :- ( Code > 127 -> true ; code_type(Code, csym) ).

resolve_name(Name, Names, _, value(Variable)) :- memberchk(Name=Variable, Names), !.
resolve_name(Name, _, _, param(Key)) :- ( Key = Name ; downcase_atom(Name, Key) ), is_param(Key), !.
% Braces around anything but an identifier, an arrow say, are plain text.
resolve_name(Name, _, Offset, value(_)) :-
	forall(sub_atom(Name, _, 1, _, Character), char_type(Character, prolog_identifier_continue)),
	report(Offset, "{~w} is neither a variable of this clause nor a param; for the text itself, write {{~w}}",
		[Name, Name]).

is_param(Key) :- memberchk(Key, [workspace_path, trace, gas_limit]).
is_param(Key) :- declared_param(Key).

% The text of a builtin's first argument.
argument_text(Argument, Text) :-
	nonvar(Argument),
	Argument = '$template'(Parts), !,
	maplist(part_value, Parts, Values),
	maplist(plain_directive, Values, Directives),
	atomics_string(Directives, Format),
	format_text(Format, Values, Text).
argument_text(Argument, Text) :- term_text(Argument, Text).

part_value(value(Value), Value) :- !.
part_value(param(Key), Value) :- !,
	(	param_value(Key, Value) -> true ; raise("The param ~w has no value and no default.", [Key]) ).
part_value(Text, Text).

plain_directive(_, "~w").

atomics_string(Atomics, String) :- atomic_list_concat(Atomics, Atom), atom_string(Atom, String).
