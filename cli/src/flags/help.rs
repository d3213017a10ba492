//! What each command's help ends with. The tests run its examples.

pub const RAISWEEP: &str = "\
Examples:
  raisweep demo                        See a sweep find a planted pause
  raisweep sweep ratings.csv           Test the paper's ten intervals on your data
  raisweep inspect ratings.csv         See how the file is read, and what is in it
  raisweep help sweep                  More examples

Exit codes:
  0 done, whatever the verdict    1 a file or the cluster failed
  2 the command line is wrong     130 interrupted";

pub const SWEEP: &str = "\
Models:
  pearson           the rating test: how well does the paper's user-kNN predict hidden ratings?
  user-knn[:K]      the ranking test, with lists from the K most similar users (200)
  item-knn[:K]      the ranking test, with lists from each item's K most similar items (100)
  popular           the ranking test, with lists of the items that most users have

Grids (without any cut, it is --rai paper; with only --half-life, ranked models have no cut):
  paper             365, 182.5, 90, 60, 30, 15, 10, 7, 5 and 3 days
  60d,12h,1y        a list; the units are s, min, h, d, w, mo and y, and a bare number is days
  1d..365d:1d       a range with a step
  log:1h..2y:200    200 intervals, evenly spaced on a log scale

Examples:
  raisweep sweep ratings.csv
  raisweep sweep ratings.csv --model user-knn:50,item-knn,popular --top 20
  raisweep sweep ratings.csv --model user-knn --half-life 30d,1y,5% --ranking-cases cases.csv
  raisweep sweep ratings.csv --model pearson --rai log:1h..2y:50 --k all,20 --out results
  raisweep sweep ratings.csv --rai paper --keep-last 10,20,50 --controls
  raisweep sweep ratings.csv --max-age 1y,2y --holdout after:70%,80%,90% --horizon 90d
  raisweep sweep ratings.csv --rai 1d..1000d:1d --validate --holdout last:3
  raisweep sweep films=ml/ratings.csv games=games.store --json
  raisweep sweep ratings.csv --rai 60d --predictions predictions.csv
  raisweep sweep ratings.csv --social messages.csv --categories movies.csv

With --out, the same command resumes an interrupted sweep. For clusters, see `raisweep help worker`.

Environment:
  RAISWEEP_SIMD=portable|avx2|avx512 forces a kernel. All give the same results.";

pub const REPORT: &str = "\
Examples:
  raisweep sweep ratings.csv --out paper && raisweep report paper
  raisweep sweep ratings.csv --holdout last:3 --out three && raisweep report paper three
  raisweep report paper three --out both";

pub const RECOMMEND: &str = "\
Without flags, the model is trend-knn:500 with a half-life of 5%. Give at most one cut, with one
value; a cut implies --half-life none. A flag under Predicted ratings, or --social, implies
--model pearson.

Examples:
  raisweep recommend ratings.csv --all --out lists.csv
  raisweep recommend ratings.csv --user u42 --items movies.csv
  raisweep recommend 2024.csv --all --model item-knn --half-life 30d --exclude 2023.csv
  raisweep recommend ratings.csv --all --model pearson --rai 60d --k 20 --out lists.csv
  raisweep recommend ratings.csv --user u42 u7 --social messages.csv --categories movies.csv --per-category";

pub const EXPLAIN: &str = "\
With the flags of `raisweep recommend`, it has the same defaults and gives the same score.

Examples:
  raisweep explain ratings.csv --user u42 --item 31
  raisweep explain ratings.csv --user u42 --rai 60d
  raisweep explain ratings.csv --user u42 --item 31 --model pearson --k 20
  raisweep explain ratings.csv --user u42 --item 31 --social messages.csv --json";

pub const IMPORT: &str = "\
Examples:
  raisweep import ratings.csv --out films.store
  raisweep import 2023.csv 2024.csv --out both.store
  raisweep sweep films.store";

pub const INSPECT: &str = "\
Examples:
  raisweep inspect ratings.csv
  raisweep inspect ratings.csv --rai 1y,90d,1d --json
  raisweep inspect ratings.csv --columns user=1,item=2,rating=3,time=4 --time-unit s";

pub const PRUNE: &str = "\
Give one cut, with one value. Every row of the input ends in --out or in --dropped. Bad rows, and
rows that --where leaves out, are kept.

Examples:
  raisweep prune ratings.csv --rai 60d --out recent.csv
  raisweep prune ratings.csv --rai 1y --out recent.parquet --dropped old.csv.gz
  raisweep prune ratings.csv --max-age 2y --as-of now --out recent.csv --overwrite
  raisweep prune ratings.csv --keep-last 500 --where rating=4,5 --max-removed 20% --out -
  raisweep prune ratings.csv --rai 60d --keep-at-least 20 --min-ratings 10 --dry-run --json";

pub const WORKER: &str = "\
Example, with a folder that all machines share:
  on one machine:  raisweep sweep films.store --out run --listen :0 --join-file run/join
  on the others:   raisweep worker --join run/join

Workers may start first, and may come and go. They exit with 0 when the sweep is done.";

pub const DEMO: &str = "\
Examples:
  raisweep demo
  raisweep demo --no-drift
  raisweep demo --log
  raisweep demo --social
  raisweep demo --out demo && raisweep sweep demo/synthetic.csv --rai 40d..80d:5d";

pub const SURVEY: &str = "\
Examples:
  raisweep survey create ratings.csv --user u42 u7 --items movies.csv --min-neighbours 1 --out pilot
  raisweep survey create ratings.csv --all --rai 90,30 --social messages.csv --out study
  raisweep demo --social --out tour && raisweep survey analyse tour/survey --out findings";

pub const SURVEY_CREATE: &str = "\
Each value of each cut is a variant, and so is the full history: at most 12 in all. Without any cut,
it is --rai 365,182.5,90,60,30. The model is pearson unless you name another, and nothing fades
without --half-life.

It writes:
  DIR/forms/      a form and a sheet for each participant, to hand out
  DIR/key.json    which variants proposed each item, to keep and back up
  DIR/answers/    an empty folder, for the files that come back";
