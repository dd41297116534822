% Turns exceptions into messages for the program's author.

raise(Format, Arguments) :- message_text(Format, Arguments, Message), throw(dml_error(Message)).

message_text(Format, Arguments, Text) :-
	copy_term_nat(Arguments, Copy),
	numbervars(Copy, 0, _, [singletons(true)]),
	format(string(Text), Format, Copy).

end_with_error(Error) :-
	without_gas((
		error_text(Error, Message),
		(	subsumes_term(dml_error_at(_, _), Error) -> arg(1, Error, From), To = From
		;	nb_current(dml_at, From-To) -> true
		;	From = null, To = null
		),
		send(_{type: thrown, from: From, to: To}),
		end_run(_{kind: error, message: Message})
	)).

error_text(Error, Text) :-
	describe_error(Error, Full),
	(	sub_string(Full, 0, 2000, _, Start) -> string_concat(Start, "...", Text) ; Text = Full ).

describe_error(dml_error(Message), Text) :- !, term_text(Message, Text).
describe_error(dml_error_at(_, Message), Message) :- !.
describe_error(Error, Text) :-
	subsumes_term(error(existence_error(procedure, _), _), Error),
	Error = error(existence_error(procedure, Qualified), _),
	strip_module(Qualified, _, Name/Arity),
	atom(Name), !,
	predicate_suggestion(Name, Advice),
	message_text("~q is not defined~w", [Name/Arity, Advice], Text).
describe_error(out_of_gas(Units), Text) :- !,
	message_text("The program ran out of gas: it reached its gasLimit of ~w thousand inferences between effects.",
		[Units], Text).
describe_error(Error, "The program reached the limit of 256 MB of memory.") :- is_out_of_memory(Error), !.
describe_error(error(Formal, Context), Text) :-
	nonvar(Formal),
	% Naming the runtime's own predicates would only mislead.
	(	subsumes_term(context(dml_runtime:_, _), Context) -> true ; Shown = Context ),
	catch(message_to_string(error(Formal, Shown), Text), _, fail), !.
describe_error(Error, Text) :- message_text("Uncaught exception: ~q", [Error], Text).

% Prolog refuses a single huge allocation itself, before the worker's cap on the heap sees it.
is_out_of_memory(Error) :-
	subsumes_term(error(resource_error(_), _), Error),
	Error = error(resource_error(Resource), Context),
	(	is_dict(Context, stack_overflow) -> true ; Resource == memory ).
