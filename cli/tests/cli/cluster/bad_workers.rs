//! A worker that breaks the rules, against the real coordinator.

use raisweep_proto::wire::{BandCases, Example, Examples, Failure, FinishedBlock, Want, delivery};
use raisweep_proto::{MOST_RESULT_BYTES, PIECE_BYTES, PROTOCOL};
use tonic::Code;

use crate::harness::mock_worker::Mock;
use crate::process::{WORKER, listening};

fn failure(cause: &str, retryable: bool) -> delivery::Result {
    delivery::Result::Failure(Failure { cause: cause.into(), retryable })
}

#[tokio::test]
async fn without_the_secret_or_the_version_no_call_gets_through() {
    let (sandbox, coordinator, ticket) = listening("");
    let mut mock = Mock::connect(&ticket).await;
    mock.protocol += 1;
    let refusal = mock.join().await.unwrap_err();
    assert!(
        refusal.code() == Code::FailedPrecondition
            && refusal.message().contains("protocol version")
    );

    (mock.protocol, mock.secret) = (PROTOCOL, String::new());
    let want = mock.signed(Want::default());
    let refusals = [
        mock.join().await.unwrap_err(),
        mock.client.fetch(want).await.unwrap_err(),
        mock.next().await.unwrap_err(),
        mock.deliver(0, failure("stop", false)).await.unwrap_err(),
    ];
    assert_eq!(refusals.map(|status| status.code()), [Code::Unauthenticated; 4]);
    sandbox.run(WORKER);
    coordinator.exits_with(0);
}

#[tokio::test]
async fn bad_results_are_refused_and_the_answer_stays() {
    let (sandbox, coordinator, ticket) = listening("--model pearson --shards 4 --k all,3 --drift");
    let mut mock = Mock::connect(&ticket).await;
    assert_eq!(mock.next().await.unwrap_err().code(), Code::NotFound);
    mock.join().await.unwrap();
    let task = mock.next().await.unwrap();

    // The first task is part of the drift predictor's fit.
    let valid = || Example { features: vec![0.0; 6], ..Example::default() };
    let count = task.targets.len();
    let bad_examples = [
        vec![valid(); count + 1],
        vec![Example { features: vec![0.0; 5], ..valid() }; count],
        vec![Example { features: vec![f64::NAN; 6], ..valid() }; count],
        vec![Example { target: f64::INFINITY, ..valid() }; count],
        vec![Example { spread: -1.0, ..valid() }; count],
    ];
    let mut results =
        Vec::from(bad_examples.map(|examples| delivery::Result::Examples(Examples { examples })));
    results.extend([
        delivery::Result::Band(BandCases::default()),
        delivery::Result::Finished(FinishedBlock::default()),
    ]);
    for (result, refused) in results.into_iter().zip(1..) {
        mock.deliver(task.id, result).await.unwrap();
        assert_eq!(coordinator.said().matches("its result is invalid").count(), refused);
    }
    let refusals = [
        mock.deliver(999, failure("stop", false)).await,
        mock.send(b"not a message".into(), 1).await,
        mock.send(vec![0; 3 * PIECE_BYTES], 1).await,
        mock.send(vec![0; PIECE_BYTES], MOST_RESULT_BYTES / PIECE_BYTES + 1).await,
    ];
    let codes = [Code::NotFound, Code::InvalidArgument, Code::OutOfRange, Code::ResourceExhausted];
    assert_eq!(refusals.map(|refusal| refusal.unwrap_err().code()), codes);

    sandbox.run(WORKER);
    coordinator.exits_with(0);
    sandbox.run("sweep data.csv --k all,3 --drift --out local");
    assert!(sandbox.read("out/results.csv") == sandbox.read("local/results.csv"));
}

#[tokio::test]
async fn a_task_that_keeps_failing_ends_the_run_with_its_cause() {
    for (retryable, tries, message) in
        [(true, 3, "task 0 failed 3 times"), (false, 1, "task 0 failed on")]
    {
        let (_sandbox, coordinator, ticket) = listening("");
        let mut mock = Mock::connect(&ticket).await;
        mock.join().await.unwrap();
        for _ in 0..tries {
            let task = mock.next().await.unwrap();
            mock.deliver(task.id, failure("the disk is on fire", retryable)).await.unwrap();
        }
        let said = coordinator.exits_with(1);
        let error = said.lines().last().unwrap();
        assert!(
            error.contains(message) && error.ends_with("worker mock: the disk is on fire"),
            "{said}"
        );
    }
}
