#!/usr/bin/env bash
# Tests what scripts/job-array.sbatch imports, against a direct sweep. In place of Slurm, each job
# runs at once, so this needs no root. slurm.sh tests the script's dealings with a real Slurm.
# shellcheck source=.ci/cluster/harness.sh
source "$(dirname "$0")/harness.sh"

# shellcheck disable=SC2317,SC2329
start() {
    sbatch() {
        local words=("$@") task
        while [[ $1 == -* ]]; do shift; done
        if [[ ${words[*]} == *--array=* ]]; then
            for task in 1 2; do SLURM_ARRAY_TASK_ID=$task bash "$@" >&2; done
        else
            bash "$@" >&2
        fi
        echo 2
    }
    squeue() { :; }
    scontrol() { :; }
    export -f sbatch squeue scontrol
    export SLURM_JOB_ID=1 SLURM_JOB_NAME=test SLURM_CPUS_ON_NODE=1 RAISWEEP_PARTS=2

    mkdir shop
    awk -F , -v OFS=, 'BEGIN { print "user,item,rating,liking,timestamp,day,kind" }
        $1 <= 300 { print $1, $2, int($3), 1 + NR % 5, $4, int($4 / 86400), "kind " NR % 3 }' \
        "$data" >shop/ratings.csv
}

submit() { bash "$scripts/job-array.sbatch" "$@" &>job.log; }
stores() { find run/data -name '*.store' | wc -l; }

# equals_direct_run DATA [SWEEP FLAGS...]: checks that the job array and a plain sweep agree.
equals_direct_run() {
    check submit "$1" run --overwrite "${@:2}"
    check "$binary" sweep "$@" --out direct --overwrite &>direct.log
    check cmp direct/results.csv run/results.csv
    [[ ! -e direct/ranking.csv ]] || check cmp direct/ranking.csv run/ranking.csv
}

reading_flags_go_to_the_import() {
    start
    equals_direct_run shop/ratings.csv --columns rating=liking --controls --neighbors global
    equals_direct_run shop/ratings.csv --columns=time=day --time-unit=d --scale -1..5
    equals_direct_run shop/ratings.csv --where 'kind=kind 1,kind 2' --where='rating>1' --quote none
    echo 'a bad row' >>shop/ratings.csv
    equals_direct_run 'my shop=shop/ratings.csv' --skip-bad-rows -q
    check test "$(stores)" = 4
}

side_files_get_the_flags_that_serve_them() {
    start
    awk 'BEGIN { print "sender,receiver,count\na bad row"
        for (n = 0; n < 3000; n++) print 1 + n % 300 "," 1 + (n * 7) % 293 "," 1 + n % 4 }' >ties.csv
    equals_direct_run shop/ratings.csv --skip-bad-rows --columns rating=liking --social=ties.csv
    check test "$(stores)" = 1
}

plans_and_second_datasets_are_read_as_in_a_direct_run() {
    start
    printf '%s\n' 'rai = "30,7"' 'columns = "rating=liking"' >reading.toml
    equals_direct_run shop/ratings.csv --plan reading.toml
    equals_direct_run shop/ratings.csv --controls again=shop/ratings.csv --columns rating=liking
    check test ! -e run/data
    printf '%s\n' 'rai = "30,7" # where = "nowhere"' >grid.toml
    equals_direct_run shop/ratings.csv --plan=grid.toml --columns rating=liking
    check test "$(stores)" = 1
}

a_store_keeps_its_datasets_name() {
    local path
    start
    gzip --keep shop/ratings.csv
    mkdir shop.2020
    mv shop/ratings.csv shop.2020
    for path in shop/ratings.csv.gz shop.2020/; do equals_direct_run "$path"; done
}

a_store_is_reused_until_its_data_changes_and_never_replaced() {
    local path store before
    start
    for path in shop/ratings.csv shop; do
        rm -rf run
        equals_direct_run "$path"
        store=$(find run/data -name '*.store')
        before=$(stat --format='%i %y' "$store")
        touch shop/ratings.csv
        check submit "$path" run
        check says job.log ^Reusing

        # Changes one rating, but keeps the file's size and modification time.
        awk -F , -v OFS=, 'NR == 2 { $3 = $3 % 4 + 1 } 1' shop/ratings.csv >changed.csv
        touch --reference=shop/ratings.csv changed.csv
        mv changed.csv shop/ratings.csv
        submit "$path" run && fail "it resumed on other data"
        check says job.log "another run's results"
        equals_direct_run "$path"
        check test "$(stores) $(stat --format='%i %y' "$store")" = "2 $before"
    done
}

a_failed_import_leaves_no_store() {
    start
    submit absent.csv run && fail "it found absent.csv"
    check says job.log 'no file or folder absent.csv'
    submit shop/ratings.csv run --columns rating=joy && fail "it found the column joy"
    check says job.log joy
    check test -z "$(ls -A run/data)"
}

# Turns off the harness's final comparison, since each case above compares its own results.
equals_local_run() { :; }

run_tests none "
    reading_flags_go_to_the_import
    side_files_get_the_flags_that_serve_them
    plans_and_second_datasets_are_read_as_in_a_direct_run
    a_store_keeps_its_datasets_name
    a_store_is_reused_until_its_data_changes_and_never_replaced
    a_failed_import_leaves_no_store
" "$@"
