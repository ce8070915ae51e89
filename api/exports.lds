{
  global:
    spvlegal_*;
    extern "C++" { spvlegal::api::*; };
  local:
    *;
};
