% Gas. It sets the counter behind call_with_inference_limit/3 directly,
% since each effect must refill it in mid-goal.

start_gas(Units) :-
	nb_setval(dml_gas, Units),
	refill_gas,
	% The hook sees an exception before any catch/3 does.
	assertz((prolog:prolog_exception_hook(Error, _, _, _, _) :- dml_runtime:stop_if_out_of_gas(Error))).

refill_gas :-
	nb_getval(dml_gas, Units),
	statistics(inferences, Now),
	Deadline is min(Now + ceiling(Units * 1000), 1 << 62),
	nb_setval(dml_deadline, Deadline),
	set_deadline(Deadline).

without_gas(Goal) :-
	'$inference_limit'(1000000, Deadline),
	set_deadline(0x7fffffffffffffff),
	once(Goal),
	set_deadline(Deadline).

set_deadline(Inferences) :- ignore('$inference_limit_false'(Inferences)).

% Fails for any other exception, and for a smaller limit that the program set itself.
stop_if_out_of_gas(Error) :-
	Error == inference_limit_exceeded,
	nb_current(dml_deadline, Deadline),
	statistics(inferences, Now),
	Now >= Deadline,
	nb_getval(dml_gas, Units),
	end_with_error(out_of_gas(Units)).
