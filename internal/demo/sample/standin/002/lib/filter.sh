only_state() { sed -n "/^$1/p"; }
