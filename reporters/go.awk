# Turns the events of `go test -json` back into text, and lists their packages in the file `names`.
# `shown` is "failures", "all" (as with -v), or "events" for a user who asked for JSON.

# A string field of this line's event, still escaped.
function field(name) {
  if (!match($0, "\"" name "\":\"([^\"\\\\]|\\\\.)*\"")) return ""
  return substr($0, RSTART + length(name) + 4, RLENGTH - length(name) - 5)
}

function unescape(rest,    text, at, code) {
  while (at = index(rest, "\\")) {
    code = substr(rest, at + 1, substr(rest, at + 1, 1) == "u" ? 5 : 1)
    text = text substr(rest, 1, at - 1) (code in escapes ? escapes[code] : code ~ /^u/ ? "\\" code : code)
    rest = substr(rest, at + 1 + length(code))
  }
  return text rest
}

function list(name) {
  if (name != "" && !listed[name]++) print name > (ENVIRON["run"] "/names")
}

function release(key, prints,    i) {
  for (i = 1; i <= count[key]; i++) {
    if (prints) printf "%s", unescape(held[key, i])
    delete held[key, i]
  }
  delete count[key]
}

# Tests that are still open when their package fails were cut off by a crash.
function release_package(name,    key, keys) {
  for (key in count) if (index(key, name " ") == 1) keys[key]
  for (key in keys) release(key, 1)
}

BEGIN {
  escapes["n"] = "\n"; escapes["t"] = "\t"; escapes["r"] = "\r"; escapes["u001b"] = "\033"
  escapes["u003c"] = "<"; escapes["u003e"] = ">"; escapes["u0026"] = "&"
}

!/^[{]"/ {
  if ($1 == "FAIL") list($2)
  print
  next
}

{
  package = field("Package")
  list(package)
  if (shown == "events") { print; next }

  action = field("Action"); test = field("Test"); output = field("Output")
  if (action == "build-output") printf "%s", unescape(output) > "/dev/stderr"
  else if (shown == "all") printf "%s", unescape(output)
  else if (test == "") {
    if (output ~ /^FAIL/) release_package(package)
    if (output != "PASS\\n") printf "%s", unescape(output)
    fflush()
  } else if (action != "output") {
    if (action ~ /^(pass|skip|fail)$/) release(package " " test, action == "fail")
  } else if (output !~ /^=== (RUN|PAUSE|CONT|NAME) /) held[package " " test, ++count[package " " test]] = output
}
