# Parts the output of `cargo test` into stdout and stderr again, without the JSON that cargo.sh asked for.

!built && /^[{]"reason":/ {
  built = /^[{]"reason":"build-finished"/
  next
}

{
  plain = $0
  gsub(/\033[[(][0-9;]*[mB]/, "", plain)
  is_status = plain ~ /^ +(Compiling|Finished|Running|Doc-tests) /
  if (quiet && (is_status || plain ~ /^test .* \.\.\. ok$/)) next
  if (!built || is_status || plain ~ /^error: (test failed|doctest failed|[0-9]+ targets? failed)/) print > "/dev/stderr"
  else print
  fflush()
}
