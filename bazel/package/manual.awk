# Turns the output of `spvlegal --help` into the manual page. The variable `version` is the release.

function roff(text) {
  gsub(/-/, "\\-", text)
  return "\\&" text
}

BEGIN { print ".TH SPVLEGAL 1 \"\" \"spvlegal " version "\"" }

NR == 1 {
  print ".SH NAME\nspvlegal \\- legalize SPIR\\-V for Vulkan"
  about = $0
  next
}

NF == 0 { next }

/^(Usage:| +) ?spvlegal INPUT/ {
  print ($1 == "Usage:" ? ".SH SYNOPSIS" : ".br")
  sub(/^(Usage:)? */, "")
  print roff($0)
  next
}

/^POSITIONALS:/ {
  print ".SH DESCRIPTION\n" roff(about)
  print "The output computes the same thing as the input. Otherwise spvlegal names the source line that it cannot"
  print "translate, and writes nothing. An input that is already legal comes out byte for byte."
  next
}

/^OPTIONS:/ {
  print ".SH OPTIONS"
  next
}

# The help's second column starts at cell 43. Too wide a flag has the line to itself.
/^ / {
  flags = substr($0, 42, 1) == " " && substr($0, 41, 1) == " " ? substr($0, 1, 42) : $0
  text = substr($0, length(flags) + 1)
  gsub(/^ +| +$/, "", flags)
  gsub(/ +/, " ", flags)
  if (flags != "") print ".TP\n.B " roff(flags)
  if (text != "") print roff(text)
  next
}

sub(/^Exit status: /, "") { print ".SH EXIT STATUS" }

{ print ".PP\n" roff($0) }

END {
  print ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf set and not empty, diagnostics have no colour."
  print ".SH SEE ALSO\n.BR spirv\\-val (1),\n.BR spirv\\-dis (1)"
}
