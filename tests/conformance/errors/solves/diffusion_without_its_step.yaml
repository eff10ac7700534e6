# error: line 4, mentions go together
grid: {cells: [8]}
fields: {u: real}
diffusion: d_dt(u) = -u
