#!/usr/bin/env bash
# Repeats the experiment of Margaris and Vassilakis (2018) on the paper's four datasets.
#
#   paper.sh fetch [DATASET...]                   download them from their publishers
#   paper.sh run [DATASET...] [SWEEP FLAGS...]    sweep them in one command, offline
#
# The datasets are videogames, books, ml-20m and ml-100k; the default is all four. The paper has
# only the rating test, which --model pearson runs alone.
#
#   PAPER_DIR      holds data/ and, unless --out is given, results/ (default: target/paper)
#   PAPER_MIRROR   the URL of a folder with the publishers' files, under their own names
#   PAPER_CHECKS   a file of lines `FILE md5=HEX` or `FILE lines=N`, to expect other contents
#   RAISWEEP       the program (default: raisweep on your PATH)
set -euo pipefail

folder=${PAPER_DIR:-$(cd "$(dirname "$0")/.." && pwd)/target/paper}
amazon=https://snap.stanford.edu/data/amazon/productGraph/categoryFiles
amazon_terms='Amazon product data, 2014. Cite McAuley, Targett, Shi and van den Hengel, SIGIR 2015.
  We know of no licence; see https://cseweb.ucsd.edu/~jmcauley/datasets/amazon/links.html'
grouplens=https://files.grouplens.org/datasets/movielens
grouplens_terms='MovieLens, by GroupLens. Cite Harper and Konstan, ACM TiiS 5(4), 2015.
  For research; redistribution and commercial use need permission. See the README in the archive.'

complain() { echo "error: $*" >&2; }
refuse() { complain "$@" && exit 2; }
usage() { sed -n '2,/^set /s/^# \{0,1\}//p' "$0"; }

# Sets a dataset's file, publisher, terms, and what its publisher states of the whole file.
describe() {
    case $1 in
        videogames) file=ratings_Video_Games.csv stated=lines=1324753 ;;
        books) file=ratings_Books.csv stated=lines=22507155 ;;
        ml-20m) file=ml-20m.zip stated=md5=cd245b17a1ae2cc31bb14903e1204af3 ;;
        ml-100k) file=ml-100k.zip stated=md5=0e33842e24a9c977be4e0107933c0723 ;;
        *) refuse "there is no dataset \"$1\"; choose from videogames, books, ml-20m and ml-100k" ;;
    esac
    case $1 in
        ml-*) publisher=$grouplens terms=$grouplens_terms ;;
        *) publisher=$amazon terms=$amazon_terms ;;
    esac
    path=$folder/data/$file
}

expectation() {
    awk -v file="$file" -v found="$stated" '$1 == file { found = $2 } END { print found }' \
        <"${PAPER_CHECKS:-/dev/null}"
}

# measure md5|lines FILE: prints `md5=HEX` or `lines=N` for the file.
measure() {
    if [[ $1 == lines ]]; then
        awk 'END { print NR }'
    elif command -v md5sum >/dev/null; then
        md5sum
    else
        md5
    fi <"$2" | awk -v kind="$1" '{ print kind "=" $1 }'
}

# A download gets its final name only once it has been verified. A server needn't state a length, and
# may answer with an error page, so a successful curl does not prove that the file is whole.
download() {
    local from=${PAPER_MIRROR:-$publisher} progress=--silent expected found
    local url=${from%/}/$file
    [[ ! -t 2 ]] || progress=--progress-bar
    expected=$(expectation)
    echo "  Downloading $url" >&2
    if ! curl --fail --location --globoff "$progress" --show-error --retry 2 --connect-timeout 30 \
        --speed-limit 1 --speed-time 60 --output "$partial" --url "$url"; then
        complain "could not download $url"
        return 1
    fi
    found=$(measure "${expected%%=*}" "$partial")
    if [[ $found != "$expected" ]]; then
        complain "$url is incomplete or another file: it has $found, not $expected"
        return 1
    fi
    mv "$partial" "$path"
}

fetch() {
    local name failed=()
    command -v curl >/dev/null || refuse "cannot find curl; install it"
    [[ -r ${PAPER_CHECKS:-/dev/null} ]] || refuse "cannot read PAPER_CHECKS, $PAPER_CHECKS"
    mkdir -p "$folder/data"
    partial=$folder/data/.partial-$$
    trap 'rm -f "$partial"' EXIT
    trap 'exit 130' INT TERM HUP
    for name in "${names[@]}"; do
        describe "$name"
        echo "$name: $terms" >&2
        if [[ -s $path ]]; then
            echo "  Already have $path" >&2
        else
            download || failed+=("$name")
        fi
    done
    if ((${#failed[@]})); then
        complain "still missing: ${failed[*]}. Try again, set PAPER_MIRROR, or put the files in $folder/data"
        exit 1
    fi
    echo "The files are in $folder/data. Next: $0 run ${names[*]}" >&2
}

run() {
    local raisweep name flag data=() missing=() out=(--out "$folder/results")
    raisweep=$(command -v "${RAISWEEP:-raisweep}") ||
        refuse "cannot find ${RAISWEEP:-raisweep}; put it on your PATH, or set RAISWEEP to its path"
    for name in "${names[@]}"; do
        describe "$name"
        data+=("$name=$path")
        [[ -s $path ]] || missing+=("$name")
    done
    if ((${#missing[@]})); then
        complain "$folder/data lacks some datasets; first run: $0 fetch ${missing[*]}"
        exit 1
    fi
    for flag; do
        [[ $flag != --out && $flag != --out=* ]] || out=()
    done
    exec "$raisweep" sweep "${data[@]}" ${out[@]+"${out[@]}"} "$@"
}

case ${1-} in
    fetch | run) action=$1 && shift ;;
    help | -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
esac
names=()
while [[ $# -gt 0 && $1 != -* ]]; do
    describe "$1"
    names+=("$1")
    shift
done
((${#names[@]})) || names=(videogames books ml-20m ml-100k)
[[ $action == run || $# -eq 0 ]] || refuse "fetch takes only the names of datasets, not $1"
"$action" "$@"
