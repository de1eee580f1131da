#!/usr/bin/env bats
load ../support/common

# runs BODY: compile a main() with BODY against table.h, strictly, as C and as C++, and run both.
runs() {
    printf '#include "table.h"\n#include "table.h"\nint main(void) { %s }\n' "$1" >main.c
    cc -std=c99 -pedantic -Wall -Wextra -Wconversion -Wshadow -Werror -o c main.c && ./c &&
        c++ -x c++ -pedantic -Wall -Wextra -Werror -o cxx main.c && ./cxx
}

@test "the look-up finds each problem's best point, and no other problem" {
    printf '%s\n' m,kind,tile,scale,time 10,b,1,0.5,3 10,b,2,1,2 10,b,1,1,4 10,b,2,0.5,5 \
        9,b,1,0.5,1 9,b,2,1,2 9,b,1,1,4 9,b,2,0.5,5 10,a,1,0.5,6 10,a,2,1,6 10,a,1,1,4 10,a,2,0.5,5 >runs.csv
    gpudse import s.db runs.csv --problem=m,kind
    gpudse predict s.db --format=c --top=2 >table.h
    runs 'return !(GPUDSE_TABLE_VERSION == 1 && GPUDSE_TABLE_ROWS == 6 &&
        gpudse_lookup(10, "b")->tile == 2 && gpudse_lookup(9, "b")->scale == 0.5 &&
        gpudse_lookup(10, "a")->predicted == 4 && gpudse_lookup(10, "a")->measured &&
        !gpudse_lookup(9, "a") && !gpudse_lookup(11, "a") && !gpudse_lookup(1, "z"));'
}

@test "names and texts that mean something in C stay names and texts" {
    cat >runs.csv <<'END'
int,a b,a-b,2x,measured,*/ x,time
"q""; */ ??/ \n %s é",1,2,5000000000,1,1,1
"plain",1,2,5000000000,1,1,2
END
    gpudse import s.db runs.csv
    gpudse predict s.db --format=c >table.h
    runs 'const gpudse_row *row = gpudse_lookup();
        return strcmp(row->int_, "q\"; */ ?\?/ \\n %s é") || row->a_b != 1 || row->a_b_ != 2 ||
            row->p_2x != 5000000000 || row->measured_ != 1;'
}

@test "the nearest problem stands in for one that the table lacks, and says so" {
    printf '%s\n' m,kind,fused,time 8,a,false,1 8,a,true,2 64,a,false,9 64,a,true,8 8,b,false,3 8,b,true,2 >runs.csv
    gpudse import s.db runs.csv --problem=m,kind
    gpudse predict s.db --format=c >table.h
    runs 'int own = 0, near = 1;
        return !(!gpudse_nearest(8, "a", &own)->fused && own && gpudse_nearest(24, "a", &near)->m == 64 &&
            !near && gpudse_nearest(22, "a", NULL)->m == 8 && gpudse_nearest(900, "b", NULL)->fused &&
            gpudse_nearest(0, "a", NULL)->m == 8 && !gpudse_nearest(8, "c", NULL));'
}
