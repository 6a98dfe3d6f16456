/* esp-hal puts these sections in RAM. P-384's multiplication and squaring take 15 KB each, and run in turn thousands of
   times. In flash they would keep pushing each other out of the 32 KiB cache. */
*(.literal.*fiat_p384_mul* .text.*fiat_p384_mul*)
*(.literal.*fiat_p384_square* .text.*fiat_p384_square*)
*(.literal.*4p384*12FieldElement6square* .text.*4p384*12FieldElement6square*)
