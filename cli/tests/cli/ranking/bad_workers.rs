//! A worker that sends invalid results of the ranking test, against the real coordinator.

use prost::Message;
use raisweep_proto::wire::{BandCases, FinishedBlock, Hit, RankedCase, Task, delivery};

use crate::harness::mock_worker::Mock;
use crate::process::{Process, WORKER, listening};
use crate::sandbox::Sandbox;

/// A sweep of one block that waits for workers, and a mock that holds its first task.
struct Cluster {
    flags: String,
    sandbox: Sandbox,
    coordinator: Process,
    mock: Mock,
    task: Task,
}

impl Cluster {
    async fn start(flags: &str) -> Self {
        let flags = format!("{flags} --holdout last --half-life 5%");
        let (sandbox, coordinator, ticket) =
            listening(&format!("{flags} --ranking-cases out/cases.csv"));
        let mut mock = Mock::connect(&ticket).await;
        mock.join().await.unwrap();
        let task = mock.next().await.unwrap();
        Self { flags, sandbox, coordinator, mock, task }
    }

    /// Asserts that the coordinator refuses `result` for task `id`, and names the faulty `part`.
    async fn refuses(&mut self, id: u64, result: delivery::Result, part: &str) {
        let before = self.coordinator.said().len();
        self.mock.deliver(id, result).await.unwrap();
        let said = self.coordinator.said().split_off(before);
        assert!(said.contains(&format!("its result is invalid ({part})")), "{part}: {said}");
    }

    /// Waits for the sweep to end, and asserts that its files are those of a local one.
    fn assert_local_answer(self) {
        self.coordinator.exits_with(0);
        let written = self.sandbox.ranking_written();
        assert!(written == self.sandbox.ranking_files(&format!("sweep data.csv {}", self.flags)));
    }
}

#[tokio::test]
async fn invalid_bands_are_refused() {
    // Task 0 has the settings 0..16 and the half-life, and task 1 has the settings 16..21.
    let mut cluster = Cluster::start("--model item-knn:5 --rai 1..20:1").await;
    let users = cluster.task.targets.clone();
    assert_eq!(cluster.mock.next_for(1).await.unwrap().id, 1);
    let band = |users: &[u32], hits: &[Hit]| {
        let cases = users.iter().map(|&user| RankedCase { user, hits: hits.into() }).collect();
        delivery::Result::Band(BandCases { cases })
    };
    let valid = Hit { series: 0, start: 0, end: 16, ndcg: 1, recall: 1 };
    let half_life = Hit { series: 1, start: 1, end: 2, ..valid };
    let reversed = Vec::from_iter(users.iter().rev().copied());
    for (id, result, part) in [
        (0, band(&users[1..], &[valid]), "number of cases"),
        (0, band(&reversed, &[valid]), "number of cases"),
        (0, band(&users, &[Hit { end: 17, ..valid }]), "band"),
        (1, band(&users, &[Hit { start: 15, end: 21, ..valid }]), "band"),
        (1, band(&users, &[half_life]), "band"),
        (0, band(&users, &[Hit { start: 16, ..valid }]), "settings"),
        (0, band(&users, &[valid, valid]), "settings"),
        (0, band(&users, &[half_life, valid]), "settings"),
        (0, band(&users, &[Hit { end: 3, ..half_life }]), "settings"),
        (0, band(&users, &[Hit { series: 2, ..half_life }]), "settings"),
        (0, band(&users, &[Hit { ndcg: u32::MAX, ..valid }]), "scores"),
        (0, band(&users, &[Hit { recall: u32::MAX, ..valid }]), "scores"),
        (0, delivery::Result::Finished(FinishedBlock::default()), "kind"),
    ] {
        cluster.refuses(id, result, part).await;
    }
    cluster.sandbox.run(WORKER);
    cluster.assert_local_answer();
}

#[tokio::test]
async fn a_finished_block_is_refused_with_any_fault_and_taken_without() {
    let mut cluster = Cluster::start("--model popular --rai 60").await;
    let Cluster { flags, sandbox, task: Task { id, .. }, .. } = &cluster;
    sandbox.run(&format!("sweep data.csv {flags} --out local --ranking-cases local/cases.csv"));
    let file = sandbox.read(&format!("local/checkpoint/{}", sandbox.list("local/checkpoint")[0]));
    // The message follows a magic number, a checksum and the method's version.
    let (id, valid) = (*id, FinishedBlock::decode(&file[36..]).unwrap());

    type Fault = fn(&mut FinishedBlock);
    let faults: [(Fault, &str); 8] = [
        (|block| block.census.as_mut().unwrap().tests += 1, "number of cases"),
        (|block| block.by_k[0].lists.truncate(3), "settings"),
        (|block| block.by_k[0].lists[1].by_length.truncate(2), "scores"),
        (|block| block.by_k[0].lists[1].recall.as_mut().unwrap().count = i64::MAX, "scores"),
        (|block| block.by_k[0].lists[1].cut_baseline.as_mut().unwrap().count = -1, "scores"),
        (|block| block.ranked_cases.clear(), "number of cases"),
        (|block| block.ranked_cases.swap(0, 1), "number of cases"),
        (|block| block.ranked_cases[0].hits.push(Hit::default()), "settings"),
    ];
    for (spoil, part) in faults {
        let mut block = valid.clone();
        spoil(&mut block);
        cluster.refuses(id, delivery::Result::Finished(block), part).await;
    }
    cluster.refuses(id, delivery::Result::Band(BandCases::default()), "kind").await;
    cluster.mock.deliver(id, delivery::Result::Finished(valid)).await.unwrap();
    cluster.assert_local_answer();
}
