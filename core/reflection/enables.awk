# Turns the <spirvextension> and <spirvcapability> elements of Vulkan's registry, vk.xml, into rows of the table in
# requirements.cc: one for each way to enable a name.

function attribute(key) {
  return match($0, " " key "=\"[^\"]*\"") ? substr($0, RSTART + length(key) + 3, RLENGTH - length(key) - 4) : ""
}

/<spirv(extension|capability) / { name = attribute("name") }
/<\/spirv(extension|capability)>/ { name = "" }

name != "" && /<enable / {
  minor = "kNever"
  extension = ""
  count = split(attribute("requires") attribute("version") attribute("extension"), providers, ",")
  for (i = 1; i <= count; ++i) {
    if (providers[i] ~ /^VK_(API_)?VERSION_1_/) minor = substr(providers[i], length(providers[i]))
    else if (extension == "") extension = providers[i]
  }
  property = attribute("value") == "VK_TRUE" ? attribute("member") : attribute("value")
  printf "{\"%s\", %s, \"%s\", \"%s\", \"%s\"},\n", name, minor, extension, attribute("feature"), property
}
