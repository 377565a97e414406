case $1 in
quick) echo "took 2.50 ms" ;;
slow) printf '\377\ntook 4.00 ms\n' ;;
crash) echo "no luck" >&2; exit 3 ;;
hang) sleep 60 ;;
esac
