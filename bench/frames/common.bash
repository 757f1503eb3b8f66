# The OpenCV peer and the frames that it is compared on. Source it after bench/common.bash.
# shellcheck shell=bash disable=SC2154
peer=$PWD/build/bench/opencv_monitor
peer_source=$shared/peers/opencv_monitor.cpp
[[ -f $peer_source ]] || { echo "the peer $peer_source is missing" >&2 && exit 1; }

scripts/build >&2
need_python opencv-python-headless
[[ $peer -nt $peer_source ]] || g++ -O3 -march=native -std=c++20 "$peer_source" -o "$peer" -pthread \
  -isystem /usr/include/opencv4 -lopencv_{core,imgproc,imgcodecs,video}

# Usage: make_frames NAME SOURCE COUNT WIDTHxHEIGHT [OPTION]...   fills $work/NAME; see make_frames.py
make_frames() { $python bench/frames/make_frames.py "$work/$1" "${@:2}"; }
