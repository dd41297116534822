% The program's tools: which ones a task is offered, and what a call gives back to the model.

% program_tool(Name, Description, InputNames, Head, Body), one for each tool clause, in source order.
:- dynamic program_tool/5.

% Both change only through b_setval/2, so that backtracking undoes it.
:- nb_setval(dml_hidden_tools, []).
% running(Name, Choice, Cell), innermost first. Failing back to Choice ends the call with the result in Cell.
:- nb_setval(dml_running_tools, []).

:- meta_predicate dml:with_tools(?, 0), dml:without_tools(?, 0).

dml:with_tools(Names, Goal) :-
	scope_names(Names, Allowed),
	tool_names(All),
	subtract(All, Allowed, Hidden),
	hiding_tools(Hidden, Goal).
dml:without_tools(Names, Goal) :- scope_names(Names, Hidden), hiding_tools(Hidden, Goal).

hiding_tools(Hidden, Goal) :-
	b_getval(dml_hidden_tools, Outer),
	b_setval(dml_hidden_tools, Hidden),
	call(Goal),
	b_setval(dml_hidden_tools, Outer).

scope_names(Given, Names) :-
	(	is_list(Given) -> true ; raise("A tool scope needs a list of names, not ~q", [Given]) ),
	maplist(scope_name, Given, Names).

scope_name(Given, Name) :- ( atom(Given) ; string(Given) ), atom_string(Name, Given), is_tool(Name), !.
scope_name(Given, _) :- tool_names(All), raise("~q is not a tool of this program; its tools are ~q", [Given, All]).

% The host has its own tools of these two names.
is_tool(Name) :- program_tool(Name, _, _, _, _), Name \== finish, Name \== set_result.

tool_names(Names) :- findall(Name, is_tool(Name), Found), list_to_set(Found, Names).

offered_tools(Tools) :-
	tool_names(All),
	b_getval(dml_hidden_tools, Hidden),
	b_getval(dml_running_tools, Running),
	findall(Tool,
		(	member(Name, All),
			\+ memberchk(Name, Hidden),
			\+ memberchk(running(Name, _, _), Running),
			tool_offer(Name, Tool)
		),
		Tools).

tool_offer(Name, _{name: Text, description: Description, inputs: Inputs}) :-
	once(program_tool(Name, Written, InputNames, _, _)),
	maplist(term_text, [Name, Written], [Text, Description]),
	foldl(add_unique_name(InputNames), InputNames, [], LastFirst),
	reverse(LastFirst, Unique),
	maplist(term_text, Unique, Inputs).

add_unique_name(Reserved, Wanted, Taken, [Name|Taken]) :- unique_name(Wanted, Taken, Reserved, Name).

in_tool :- b_getval(dml_running_tools, [_|_]).

% Failing out of the call leaves the caller's memory, stack and scope as they were.
call_result(Offered, Call, Result) :-
	_{name: Text, args: Inputs} :< Call,
	(	member(Tool, Offered), get_dict(name, Tool, Text)
	->	atom_string(Name, Text),
		Cell = result(false, open),
		( run_tool(Name, Inputs, Cell), fail ; arg(1, Cell, Result) )
	;	message_text("There is no tool named ~w.", [Text], Message), Result = _{error: Message}
	).

run_tool(Name, Inputs, Cell) :-
	prolog_current_choice(Choice),
	b_getval(dml_running_tools, Running),
	b_setval(dml_running_tools, [running(Name, Choice, Cell)|Running]),
	b_setval(dml_hidden_tools, []),
	start_memory([]),
	catch(solve_tool(Name, Inputs, Result), Error, (error_text(Error, Message), Result = _{message: Message})),
	settle_tool(Cell, Result).

% One disjunction, so that a cut in a clause removes the later ones.
solve_tool(Name, Inputs, Result) :-
	findall(Head-Body, program_tool(Name, _, _, Head, Body), Clauses),
	reverse(Clauses, LastFirst),
	foldl(add_tool_clause(Inputs, Value), LastFirst, fail, Goal),
	once(user:Goal),
	(	acyclic_term(Value) -> true ; raise("A cyclic term cannot leave the program.", []) ),
	(	var(Value) -> Result = true ; Result = Value ).

add_tool_clause(Inputs, Value, Head-Body, Later, (Inputs-Value = Parameters-Last, Body ; Later)) :-
	(	compound(Head), compound_name_arguments(Head, _, Arguments), append(Parameters, [Last], Arguments)
	->	true
	;	Parameters = []
	).

settle_tool(Cell, Result) :-
	(	arg(2, Cell, open) -> nb_setarg(1, Cell, Result), nb_setarg(2, Cell, settled) ; true ).

% Inside a tool, ends the call with an error. It cuts and fails, because a catch/3 would stop an exception.
refuse_in_tool(Indicator) :-
	b_getval(dml_running_tools, [running(_, Choice, Cell)|_]), !,
	message_text("~w cannot be used inside a tool.", [Indicator], Message),
	settle_tool(Cell, _{error: Message}),
	prolog_current_choice(Newest),
	(	can_cut(Newest, Choice) -> prolog_cut_to(Choice), fail ; throw(dml_error(Message)) ).
refuse_in_tool(_).

% A cut cannot leave a goal that C called, as with_output_to/2 does.
can_cut(Choice, Choice) :- !.
can_cut(From, Choice) :-
	\+ prolog_choice_attribute(From, type, top),
	prolog_choice_attribute(From, parent, Parent),
	can_cut(Parent, Choice).
