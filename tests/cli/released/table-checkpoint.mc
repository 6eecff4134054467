[M2] (lifejump 0.1.0)
#R Fade
#G 1
#C lifejump checkpoint of job 14205185d1dafc8e178afd3089f9da73-56be14032b7f8c8f
1 0 0 2 0
2 0 0 1 0
3 0 0 2 0
4 0 0 3 0
5 0 4 0 0
