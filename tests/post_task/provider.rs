//! The ledger, and what each answer of a provider means.

use super::*;

fn priced(budget: f64) -> World {
    let price = |model| json!({"model": model, "input": 1.0, "output": 1000.0});
    World::new(
        json!({"prices": [price("big"), price("small")], "budget": budget, "max_output_tokens": 1000}),
    )
}

#[test]
fn a_send_holds_its_upper_bound_until_it_is_settled() {
    let mut world = priced(2.0);
    let call = world.start(json!({})).reach("reflect");
    assert_eq!(world.ledger(), ["reserved"]);
    assert!(world.get("ledger")[0]["cost"].as_f64() > Some(1.0));
    world.claim(call);
    assert_eq!(world.ledger(), ["dispatched"]);
    world.complete(call);
    world.script("patterns", refusal(504)).run();
    assert_eq!(world.ledger(), ["settled", "unresolved"]);
    assert_eq!(world.get("ledger")[0]["cost"], 0.0101);
    assert!(world.get("ledger")[1]["cost"].as_f64() > Some(1.0));
}

#[test]
fn a_call_that_could_pass_the_budget_is_not_sent() {
    for (budget, calls) in [(1.0, 0), (1.01, 1)] {
        let mut world = priced(budget);
        assert_eq!(
            world.finish(json!({})).verdict(),
            "degraded budget_exhausted:skipped=promotion"
        );
        assert_eq!((world.paid().len(), world.ledger().len()), (calls, calls));
    }
}

#[test]
fn each_error_has_its_class_and_its_place_in_the_ledger() {
    // A status, a code or a message, or several, for each error of the class.
    let classes = [
        ("unavailable", json!([["ECONNREFUSED"], ["ENOTFOUND"], ["EAI_AGAIN"], [503], [529]])),
        ("quota", json!([[429], ["subscription_window_exhausted"]])),
        ("auth", json!([[401]])),
        ("unknown_model", json!([[404], [403, "model_not_found"], [400, "Invalid model name"]])),
        (
            "provider_outcome_unknown",
            json!([
                ["ECONNRESET"],
                [429, "UND_ERR_SOCKET"],
                [408],
                [502],
                [504],
                [],
                [200, "insufficient_quota"]
            ]),
        ),
        (
            "budget_exhausted",
            json!([
                [429, "insufficient_quota"],
                [402],
                [403, "billing_error"],
                [429, "enforced_spend_limit_reached"],
                [400, "Your Credit Balance is too low"],
                [400, "your API usage limits"]
            ]),
        ),
        (
            "context_overflow",
            json!([
                [400, "context_length_exceeded"],
                [400, "Prompt is too long"],
                [400, "the maximum context length"],
                [400, "exceed_context_size_error"],
                [413]
            ]),
        ),
        ("provider_error", json!([[400], [403], [500], [500, "prompt is too long"]])),
    ];
    for (class, errors) in classes {
        for signs in errors.as_array().unwrap().iter().map(|signs| signs.as_array().unwrap()) {
            let text = signs.iter().find_map(Value::as_str).unwrap_or_default();
            let status = signs.iter().find_map(Value::as_u64);
            let error = json!({"status": status, "codes": [text], "message": text});
            let mut world = World::new(json!({}));
            world.script("reflect", json!({"error": error})).finish(json!({}));
            let seen = [each(&world.get("waits"), "reason"), world.error_kinds(2)].concat();
            assert_eq!(seen, [class], "{error}");
            let state = if class == "provider_outcome_unknown" { "unresolved" } else { "released" };
            assert_eq!(world.ledger(), [state], "{error}");
        }
    }
}

#[test]
fn a_reply_that_was_cut_off_is_paid_for_and_not_used() {
    for reason in ["length", "max_tokens", "model_context_window_exceeded", "content_filter"] {
        let mut world = World::new(json!({}));
        world
            .script("patterns", json!({"text": "Half", "finish_reason": reason}))
            .finish(json!({}));
        assert_eq!(world.ledger(), ["settled"; 2]);
        assert_eq!(world.error_kinds(2), ["pattern_register_failed"]);
        assert_eq!(world.memory()["patterns"], Value::Null);
    }
}

#[test]
fn the_most_exact_usable_retry_after_is_followed() {
    for (headers, delay) in [
        (json!({"retry_after_ms": 250, "retry_after_seconds": 9}), 250),
        (json!({"retry_after_ms": -1, "retry_after_seconds": 9}), 9_000),
        (json!({"retry_at": START + 7_000}), 7_000),
        (json!({"retry_after_seconds": 0, "retry_at": START - 1}), 4_000),
    ] {
        let mut world = World::new(json!({}));
        let error = merged(json!({"message": "no", "status": 429}), headers);
        world.script("reflect", json!({"error": error})).finish(json!({}));
        assert_eq!(world.host.due_at(), Some(START + delay));
    }
}

#[test]
fn a_price_below_zero_is_refused() {
    for (input, output, refused) in [(-1, 1, true), (1, -1, true), (0, 0, false)] {
        let prices = json!([{"model": "big", "input": input, "output": output}]);
        let mut host = World::new(json!({"prices": prices})).host;
        let error = host.try_input(json!({"type": "tick"})).err();
        assert_eq!(error.is_some_and(|error| error.hint.contains("below 0")), refused);
    }
}
