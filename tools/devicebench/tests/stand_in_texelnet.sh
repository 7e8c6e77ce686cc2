#!/bin/sh
# Stands in for `texelnet bench MODEL --json`. The model file is a shell script that sets `ms`, fails or hangs.
ms=10
[ -z "$CALLS" ] || printf '%s\n' "$*" >> "$CALLS"
# shellcheck disable=SC1090
. "./$2"
echo "a driver's warning"
cat << END
{
  "version": 1, "fps": $((1000 / ms)), "median_ms": $ms, "min_ms": $ms, "p90_ms": $ms, "first_frame_ms": 300,
  "draws": 12, "texture_bytes": 1048576, "peak_rss_bytes": 50000000, "added_later": {"a": 1},
  "renderer": "Stand-in GPU", "vendor": "Nobody", "gl_version": "OpenGL ES 3.0 stand-in 1.0"
}
END
