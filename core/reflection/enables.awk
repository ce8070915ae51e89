# Turns the <spirvextension> and <spirvcapability> elements of Vulkan's registry, vk.xml, into rows of the table in
# requirements.cc: one for each way to enable a name.
#
# A SPIR-V extension names no feature. If no capability leads to its Vulkan extension either, the one feature that this
# requires is its own.

function attribute(key) {
  return match($0, " " key "=\"[^\"]*\"") ? substr($0, RSTART + length(key) + 3, RLENGTH - length(key) - 4) : ""
}

/<extension name=/ { owner = attribute("name") }
/<\/extension>/ { owner = "" }
owner != "" && /<feature name=/ {
  required[owner] = attribute("name")
  ++required_count[owner]
}

/<spirv(extension|capability) / { name = attribute("name") }
/<\/spirv(extension|capability)>/ { name = "" }

name != "" && /<enable / {
  minors[++rows] = "kNever"
  count = split(attribute("requires") attribute("version") attribute("extension"), providers, ",")
  for (i = 1; i <= count; ++i) {
    if (providers[i] ~ /^VK_(API_)?VERSION_1_/) minors[rows] = substr(providers[i], length(providers[i]))
    else if (extensions[rows] == "") extensions[rows] = providers[i]
    if (name !~ /^SPV_/) has_capability[providers[i]] = 1
  }
  names[rows] = name
  features[rows] = attribute("feature")
  properties[rows] = attribute("value") == "VK_TRUE" ? attribute("member") : attribute("value")
}

END {
  print "// How Vulkan enables each SPIR-V name, by the Khronos registry (vk.xml). docs/development.md says how to renew it."
  for (row = 1; row <= rows; ++row) {
    extension = extensions[row]
    if (names[row] ~ /^SPV_/ && !(extension in has_capability) && required_count[extension] == 1) {
      implied[names[row]] = required[extension]
    }
  }
  for (row = 1; row <= rows; ++row) {
    feature = names[row] in implied ? implied[names[row]] : features[row]
    printf "{\"%s\", %s, \"%s\", \"%s\", \"%s\"},\n", names[row], minors[row], extensions[row], feature, properties[row]
  }
}
