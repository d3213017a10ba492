#!/usr/bin/env bash
# Tests scripts/paper.sh against a server of its own on the loopback interface. This needs no root.
set -euo pipefail

[[ $# -eq 1 && -x $1 ]] || { echo "usage: $0 RAISWEEP" >&2 && exit 2; }
RAISWEEP=$(realpath "$1")
script=$(realpath "$(dirname "$0")/../scripts/paper.sh")
scratch=$(mktemp -d)
trap 'jobs -pr | xargs -r kill 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
cd "$scratch"
export RAISWEEP PAPER_DIR="$scratch/the paper" PAPER_CHECKS=$scratch/checks no_proxy=127.0.0.1
data=$PAPER_DIR/data

fail() { echo "FAILED: $*" >&2 && tail -v -n 20 ./*.log >&2 && exit 1; }
check() { "$@" || fail "$*"; }
says() { grep -qsE -- "$1" paper.log || fail "it did not say: $1"; }
requests() { grep -c '"GET ' server.log; }

# Repeats a command until it succeeds, for at most 30 seconds.
await() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited in vain for: $*"
        sleep 0.05
    done
}

# paper CODE ARGUMENT...: runs scripts/paper.sh, and expects this exit code.
paper() {
    local status=0
    "$script" "${@:2}" &>paper.log || status=$?
    ((status == $1)) || fail "paper.sh ${*:2} exited with $status, not $1"
}

# holds FILE...: checks that the data folder has exactly these files, as they were published.
holds() {
    local file
    check test "$(find "$data" -type f | wc -l)" -eq $#
    for file; do
        check cmp "published/$file" "$data/$file"
    done
}

# ratings USERS FORMAT: twelve rows of user, item, rating and time for each user.
ratings() {
    awk -v users="$1" -v format="$2\n" 'BEGIN {
        srand(users)
        for (user = 1; user <= users; user++)
            for (at = 0; at < 12; at++)
                printf format, user, 1 + (user + at) % 20, 1 + 5 * rand(), 1e9 + 86400 * at ^ 2
    }'
}

# Each dataset has its own number of users, by which the results can be told apart.
publish() {
    mkdir published ml-20m ml-100k
    ratings 30 'A%012d,B%09d,%d.0,%d' >published/ratings_Video_Games.csv
    ratings 40 'A%012d,%09dX,%d.0,%d' >published/ratings_Books.csv
    { echo userId,movieId,rating,timestamp && ratings 50 '%d,%d,%d.0,%d'; } >ml-20m/ratings.csv
    printf 'userId,movieId,tag,timestamp\n1,1,funny,1000000000\n' >ml-20m/tags.csv
    printf 'movieId,title,genres\n1,A film (2001),Comedy\n' >ml-20m/movies.csv
    printf 'movieId,tagId,relevance\n1,1,0.025\n' >ml-20m/genome-scores.csv
    ratings 60 '%d\t%d\t%d\t%d' >ml-100k/u.data
    head -n 120 ml-100k/u.data | tee ml-100k/u1.base >ml-100k/ua.test
    echo '1|A film (2001)|01-Jan-2001' >ml-100k/u.item
    echo 'Generated ratings.' | tee ml-20m/README.txt >ml-100k/README
    for name in ml-20m ml-100k; do
        python3 -m zipfile --create "published/$name.zip" "$name"
    done
    (cd published && wc -l -- *.csv | awk '{ print $2, "lines=" $1 }') >checks
    (cd published && md5sum -- *.zip | awk '{ print $2, "md5=" $1 }') >>checks
    cp -r published served
}

# Serves the folder `served` over HTTP. The download of NAME ends halfway if NAME.drop exists, and
# hangs halfway while NAME.stall exists.
serve() {
    python3 - >port 2>server.log <<'PYTHON' &
import functools, http.server, pathlib, time

class Handler(http.server.SimpleHTTPRequestHandler):
    def copyfile(self, source, out):
        body = source.read()
        drop, stall = (pathlib.Path(f"{source.name}.{fault}") for fault in ("drop", "stall"))
        out.write(body[: len(body) // 2] if drop.exists() or stall.exists() else body)
        while stall.exists():
            time.sleep(0.05)

handler = functools.partial(Handler, directory="served")
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
print(server.server_port, flush=True)
server.serve_forever()
PYTHON
    server=$!
    await test -s port
    PAPER_MIRROR=http://127.0.0.1:$(<port)/
    export PAPER_MIRROR
}

mistakes_are_refused() {
    paper 2
    says 'paper.sh fetch'
    paper 2 fetch netflix
    says 'no dataset "netflix"'
    paper 2 fetch --all
    RAISWEEP=./absent paper 2 run
    says 'cannot find ./absent'
    paper 1 run
    says 'fetch videogames books ml-20m ml-100k$'
    check test ! -e "$PAPER_DIR"
}

files_other_than_the_publishers_are_refused() {
    PAPER_CHECKS='' paper 1 fetch
    says 'has lines=480, not'
    says 'ml-100k.zip is incomplete or another file'
    holds
}

has_begun() { [[ -n $(find "$data" -type f -size +0) ]]; }

an_interrupted_download_leaves_nothing() {
    local status=0
    touch served/ratings_Books.csv.stall
    # The script gets a process group of its own, like a command typed at a terminal.
    set -m
    "$script" fetch books &>paper.log &
    set +m
    await has_begun
    check test ! -e "$data/ratings_Books.csv"
    kill -TERM -- -$!
    wait $! || status=$?
    check test $status -eq 130
    holds
    rm served/ratings_Books.csv.stall
}

missing_and_truncated_files_do_not_stop_the_others() {
    rm served/ratings_Video_Games.csv
    touch served/ratings_Books.csv.drop
    truncate --size=-100 served/ml-20m.zip
    paper 1 fetch
    says 'error: 404'
    says 'could not download .*/ratings_Books.csv'
    says 'ml-20m.zip is incomplete'
    says 'still missing: videogames books ml-20m\.'
    holds ml-100k.zip
    paper 1 run
    says 'fetch videogames books ml-20m$'

    rm served/ratings_Books.csv.drop
    head -n 100 published/ratings_Books.csv >served/ratings_Books.csv
    paper 1 fetch books
    says 'has lines=100, not lines=480'
    holds ml-100k.zip
}

a_rerun_fetches_only_what_is_missing() {
    local before
    before=$(requests)
    cp published/* served
    paper 0 fetch
    says McAuley
    says GroupLens
    holds ratings_Video_Games.csv ratings_Books.csv ml-20m.zip ml-100k.zip
    check test "$(requests)" -eq $((before + 3))
}

# swept FOLDER: each dataset's name, test cases and settings.
swept() {
    awk -F, 'NR == 1 { for (at = 1; at <= NF; at++) column[$at] = at; next }
        { print $column["dataset"], $column["tests"] }' "$1/results.csv" | uniq -c | xargs
}

run_needs_no_server() {
    kill "$server"
    wait "$server" || true
    paper 0 fetch
    paper 0 run --threads 1
    check test "$(swept "$PAPER_DIR/results")" = \
        '11 videogames 30 11 books 40 11 ml-20m 50 11 ml-100k 60'
    paper 0 run ml-100k --rai 60d --out other
    check test "$(swept other)" = '2 ml-100k 60'
}

publish
serve
for name in \
    mistakes_are_refused \
    files_other_than_the_publishers_are_refused \
    an_interrupted_download_leaves_nothing \
    missing_and_truncated_files_do_not_stop_the_others \
    a_rerun_fetches_only_what_is_missing \
    run_needs_no_server; do
    "$name"
    echo "ok: $name"
done
