# Makes each pointer in rustc's LLVM IR generic, and casts statics and locals from their own address spaces.
/^target |llvm\.lifetime/d
s/ (nonlazybind|fastcc|personality ptr @[a-z_]+)//g
s/([^%@."[:alnum:]_])ptr([] ,)]|$)/\1ptr addrspace(4)\2/g
s/^(@[^ ]+ = [a-z_ ]*)(constant|global) /\1addrspace(1) \2 /
s/ (@[[:alnum:]_.]+)([ ,)]|$)/ addrspacecast (ptr addrspace(1) \1 to ptr addrspace(4))\2/g
s/^  %([^ ]+) = (alloca .*)/  %own.\1 = \2\n  %\1 = addrspacecast ptr %own.\1 to ptr addrspace(4)/
