[M2] (lifejump 0.1.0)
#R 23/3/5
#G 5
#N Acorn
#C Author: Charles Corderman, 1971
#C Settles at generation 5206 with 633 cells.
1 0 4 0 0
1 0 0 0 2
2 1 2 0 0
1 3 4 0 0
2 4 0 4 0
3 3 5 0 0
4 6 0 0 0
5 0 0 0 7
