# Intel's GPUs. The figures are those of Intel's compute-runtime and of ocloc's output.
#
#   family    ocloc's name for the device, which keys gocl's binaries; aliases are its other names
#   ip        the IP version of the released stepping; others differ in the last number
#   product   the product's name in archives; number and core identify it in a zebin's notes
#   runs      the other IP versions whose code that stepping runs
#   localKiB  the most local memory that a work-group has
#   devices   PCI device ids, for drivers too old to report an IP version

- {family: skl, ip: 9.0.9, product: skl, number: 18, core: 12,
   double: true, localKiB: 64,
   devices: [0x1902, 0x1906, 0x190a, 0x190b, 0x190e, 0x1912, 0x1913, 0x1915, 0x1916, 0x1917, 0x191a, 0x191b, 0x191d,
             0x191e, 0x1921, 0x1923, 0x1926, 0x1927, 0x192a, 0x192b, 0x192d, 0x1932, 0x193a, 0x193b, 0x193d]}

- {family: kbl, ip: 9.1.9, product: kbl, number: 19, core: 12,
   double: true, localKiB: 64,
   devices: [0x5902, 0x5906, 0x5908, 0x590a, 0x590b, 0x590e, 0x5912, 0x5913, 0x5915, 0x5916, 0x5917, 0x591a, 0x591b,
             0x591d, 0x591e, 0x5921, 0x5923, 0x5926, 0x5927, 0x592a, 0x592b, 0x5932, 0x593a, 0x593b, 0x593d]}

- {family: cfl, ip: 9.2.9, product: cfl, number: 20, core: 12,
   double: true, localKiB: 64,
   devices: [0x3e90, 0x3e91, 0x3e92, 0x3e93, 0x3e94, 0x3e95, 0x3e96, 0x3e98, 0x3e99, 0x3e9a, 0x3e9b, 0x3ea5, 0x3ea6,
             0x3ea7, 0x3ea8, 0x3ea9, 0x9ba0, 0x9bab, 0x9bc0]}

- {family: apl, aliases: [bxt], ip: 9.3.0, product: bxt, number: 22, core: 12,
   double: true, localKiB: 64,
   devices: [0x0a84, 0x1a84, 0x1a85, 0x5a84, 0x5a85]}

- {family: glk, ip: 9.4.0, product: glk, number: 23, core: 12,
   double: true, localKiB: 64,
   devices: [0x3184, 0x3185]}

- {family: whl, ip: 9.5.0, product: cfl, number: 20, core: 12,
   double: true, localKiB: 64,
   devices: [0x3ea0, 0x3ea1, 0x3ea2, 0x3ea3, 0x3ea4]}

- {family: aml, ip: 9.6.0, product: kbl, number: 19, core: 12,
   double: true, localKiB: 64,
   devices: [0x591c]}

- {family: cml, ip: 9.7.0, product: cfl, number: 20, core: 12,
   double: true, localKiB: 64,
   devices: [0x9b21, 0x9b41, 0x9ba2, 0x9ba4, 0x9ba5, 0x9ba8, 0x9baa, 0x9bac, 0x9bc2, 0x9bc4, 0x9bc5, 0x9bc6, 0x9bc8,
             0x9bca, 0x9bcb, 0x9bcc, 0x9be6, 0x9bf6]}

- {family: icllp, aliases: [icl], ip: 11.0.0, product: icllp, number: 26, core: 15,
   localKiB: 64,
   devices: [0x8a50, 0x8a51, 0x8a52, 0x8a56, 0x8a58, 0x8a5a, 0x8a5c]}

- {family: lkf, ip: 11.1.0, product: lkf, number: 27, core: 15,
   localKiB: 64,
   devices: [0x9840]}

- {family: ehl, aliases: [jsl], ip: 11.2.0, product: ehl, number: 28, core: 15,
   localKiB: 64,
   devices: [0x4500, 0x4541, 0x4551, 0x4555, 0x4571, 0x4e51, 0x4e55, 0x4e61, 0x4e71]}

- {family: tgllp, aliases: [tgl], ip: 12.0.0, product: tgllp, number: 29, core: 18,
   localKiB: 64,
   devices: [0x9a40, 0x9a49, 0x9a59, 0x9a60, 0x9a68, 0x9a70, 0x9a78]}

- {family: rkl, ip: 12.1.0, product: rkl, number: 30, core: 18,
   localKiB: 64,
   devices: [0x4c80, 0x4c8a, 0x4c8b, 0x4c8c, 0x4c90, 0x4c9a]}

- {family: adl-s, aliases: [rpl-s], ip: 12.2.0, product: adls, number: 31, core: 18,
   localKiB: 64,
   devices: [0x4680, 0x4682, 0x4688, 0x468a, 0x468b, 0x4690, 0x4692, 0x4693, 0xa780, 0xa781, 0xa782, 0xa783, 0xa788,
             0xa789, 0xa78a, 0xa78b]}

- {family: adl-p, aliases: [rpl-p], ip: 12.3.0, product: adlp, number: 32, core: 18,
   localKiB: 64,
   devices: [0x4626, 0x4628, 0x462a, 0x46a0, 0x46a1, 0x46a3, 0x46a6, 0x46a8, 0x46aa, 0x46b0, 0x46b1, 0x46b3, 0x46c0,
             0x46c1, 0x46c3, 0xa720, 0xa721, 0xa7a0, 0xa7a1, 0xa7a8, 0xa7a9, 0xa7aa, 0xa7ab, 0xa7ac, 0xa7ad]}

- {family: adl-n, ip: 12.4.0, product: adln, number: 33, core: 18,
   localKiB: 64,
   devices: [0x46d0, 0x46d1, 0x46d2, 0x46d3, 0x46d4]}

- {family: dg1, ip: 12.10.0, product: dg1, number: 1210, core: 18,
   localKiB: 64,
   devices: [0x4905, 0x4906, 0x4907, 0x4908, 0x4909]}

- {family: acm-g10, aliases: [dg2, dg2-g10, ats-m150], ip: 12.55.8, product: dg2, number: 1270, core: 0xc07,
   localKiB: 64,
   devices: [0x4f80, 0x4f81, 0x4f82, 0x4f83, 0x4f84, 0x5690, 0x5691, 0x5692, 0x56a0, 0x56a1, 0x56a2, 0x56af, 0x56be,
             0x56bf, 0x56c0, 0x56c2]}

- {family: acm-g11, aliases: [dg2-g11, ats-m75], ip: 12.56.5, product: dg2, number: 1270, core: 0xc07,
   runs: [12.55.8], localKiB: 64,
   devices: [0x4f87, 0x4f88, 0x5693, 0x5694, 0x5695, 0x56a5, 0x56a6, 0x56b0, 0x56b1, 0x56ba, 0x56bb, 0x56bc, 0x56bd,
             0x56c1]}

- {family: acm-g12, aliases: [dg2-g12], ip: 12.57.0, product: dg2, number: 1270, core: 0xc07,
   runs: [12.55.8], localKiB: 64,
   devices: [0x4f85, 0x4f86, 0x5696, 0x5697, 0x56a3, 0x56a4, 0x56b2, 0x56b3]}

- {family: pvc, ip: 12.60.7, product: pvc, number: 1271, core: 0xc08,
   double: true, localKiB: 128,
   devices: [0x0b69, 0x0b6e, 0x0bd0, 0x0bd5, 0x0bd6, 0x0bd7, 0x0bd8, 0x0bd9, 0x0bda, 0x0bdb]}

- {family: pvc-vg, ip: 12.61.7, product: pvc, number: 1271, core: 0xc08,
   double: true, localKiB: 128,
   devices: [0x0bd4]}

- {family: mtl-u, aliases: [mtl, mtl-s, mtl-m, arl-u, arl-s], ip: 12.70.4, product: mtl, number: 1272, core: 0xc07,
   double: true, localKiB: 64,
   devices: [0x7d40, 0x7d41, 0x7d45, 0x7d67]}

- {family: mtl-h, aliases: [mtl-p], ip: 12.71.4, product: mtl, number: 1272, core: 0xc07,
   runs: [12.70.4], double: true, localKiB: 64,
   devices: [0x7d55, 0x7dd5]}

- {family: arl-h, ip: 12.74.4, product: arl, number: 1273, core: 0xc07,
   double: true, localKiB: 64,
   devices: [0x7d51, 0x7dd1]}

- {family: bmg-g21, aliases: [bmg], ip: 20.1.0, product: bmg, number: 1274, core: 0xc09,
   runs: [20.1.1, 20.1.4], double: true, localKiB: 128,
   devices: [0xe202, 0xe209, 0xe20b, 0xe20c, 0xe20d, 0xe210, 0xe211, 0xe212, 0xe215, 0xe216]}

- {family: bmg-g31, ip: 20.2.0, product: bmg, number: 1274, core: 0xc09,
   runs: [20.1.0, 20.1.1, 20.1.4], double: true, localKiB: 128,
   devices: [0xe220, 0xe221, 0xe222, 0xe223]}

- {family: lnl-m, aliases: [lnl], ip: 20.4.4, product: lnl, number: 1275, core: 0xc09,
   runs: [20.1.0, 20.1.1, 20.1.4], double: true, localKiB: 128,
   devices: [0x6420, 0x64a0, 0x64b0]}

- {family: ptl-h, aliases: [ptl], ip: 30.0.4, product: ptl, number: 1300, core: 0x1e00,
   double: true, localKiB: 128,
   devices: [0xb080, 0xb081, 0xb082, 0xb083, 0xb084, 0xb085, 0xb086, 0xb087, 0xb08f, 0xb0a0, 0xb0b0]}

- {family: ptl-u, ip: 30.1.0, product: ptl, number: 1300, core: 0x1e00,
   runs: [30.0.4], double: true, localKiB: 128,
   devices: [0xb090]}

- {family: wcl, ip: 30.3.1, product: ptl, number: 1300, core: 0x1e00,
   runs: [30.0.4], double: true, localKiB: 128,
   devices: [0xfd80, 0xfd81]}

- {family: nvl-s, aliases: [nvl-hx, nvl-ul], ip: 30.4.4, product: nvls, number: 1340, core: 0x1e00,
   runs: [30.0.4], double: true, localKiB: 128,
   devices: [0xd740, 0xd743, 0xd744]}

- {family: nvl-u, aliases: [nvl-h], ip: 30.5.4, product: nvls, number: 1340, core: 0x1e00,
   runs: [30.0.4], double: true, localKiB: 128,
   devices: [0xd741, 0xd742, 0xd745]}

- {family: nvl-p, ip: 35.10.4, product: nvlp, number: 1360, core: 0x2300,
   double: true, localKiB: 192,
   devices: [0xd74a, 0xd74b, 0xd750, 0xd751, 0xd752, 0xd753, 0xd754, 0xd755, 0xd756, 0xd757, 0xd75f]}

- {family: cri, ip: 35.11.0, product: cri, number: 1380, core: 0x2300,
   double: true, localKiB: 384,
   devices: [0x674c, 0x674d, 0x674e, 0x674f, 0x6750]}
