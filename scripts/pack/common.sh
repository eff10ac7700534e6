# What check and bench share. Both take --small, for a stand-in GPU, and write only in a scratch folder.
# shellcheck shell=bash disable=SC2034
pack=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
PATH=$pack/bin:$PATH:/usr/local/cuda/bin

case ${1-} in
  "") small= ;;
  --small) small=1 ;;
  *) echo "usage: $0 [--small]" >&2 && exit 2 ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 3
export PARAISO_CACHE=${PARAISO_CACHE:-$scratch/cache}

# Says which GPU it is, or why there is none, and compiles what all solvers share.
paraiso run life --backend=cuda --cells=64x64 --steps=1 --out=first | sed -n 's/^plan.*, on one /on the /p'
((PIPESTATUS[0] == 0)) || exit 3
