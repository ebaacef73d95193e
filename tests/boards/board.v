// A board round `top`: stand-ins for the vendors' primitives, and an SDRAM with real pin timing.
`timescale 1ns / 1fs

module oscillator #(parameter real PERIOD = 10, DELAY = 0) (output reg clock = 0);
  initial begin
    #(50 + DELAY);
    forever begin clock = 1; #(PERIOD / 2) clock = 0; #(PERIOD / 2); end
  end
endmodule

module altpll #(parameter
  intended_device_family = "", operation_mode = "", compensate_clock = "", width_clock = 0,
  self_reset_on_loss_lock = "", port_inclk0 = "", port_locked = "", inclk0_input_frequency = 0,
  port_clk0 = "", clk0_multiply_by = 1, clk0_divide_by = 1, clk0_phase_shift = "", clk0_duty_cycle = 0,
  port_clk1 = "", clk1_multiply_by = 1, clk1_divide_by = 1, clk1_phase_shift = "", clk1_duty_cycle = 0,
  port_clk2 = "", clk2_multiply_by = 1, clk2_divide_by = 1, clk2_phase_shift = "", clk2_duty_cycle = 0
) (input [1:0] inclk, output [4:0] clk, output reg locked = 0);
  localparam real REFERENCE = inclk0_input_frequency / 1e3;
  wire unshifted;
  reg shifted = 0;
  reg [127:0] text = clk1_phase_shift;
  integer ps, found;
  oscillator #(REFERENCE * clk0_divide_by / clk0_multiply_by, 20) core (clk[0]);
  oscillator #(REFERENCE * clk1_divide_by / clk1_multiply_by) sdram (unshifted);
  oscillator #(REFERENCE * clk2_divide_by / clk2_multiply_by) video (clk[2]);
  initial #1 found = $sscanf(text, "%d", ps);
  always @(unshifted) shifted <= #(20 + ps / 1e3) unshifted;
  assign clk[1] = shifted;
  initial #200 locked = 1;
endmodule

module altera_pll #(parameter
  reference_clock_frequency = "", number_of_clocks = 0, fractional_vco_multiplier = "",
  operation_mode = "", pll_type = "", pll_subtype = "",
  output_clock_frequency0 = "", phase_shift0 = "", duty_cycle0 = 0,
  output_clock_frequency1 = "", phase_shift1 = "", duty_cycle1 = 0,
  output_clock_frequency2 = "", phase_shift2 = "", duty_cycle2 = 0
) (input refclk, rst, fbclk, output reg [2:0] outclk = 0, output reg locked = 0);
  task automatic run(input integer n, input [127:0] frequency, phase);
    real mhz;
    integer ps;
    if ($sscanf(frequency, "%f MHz", mhz) + $sscanf(phase, "%d ps", ps) == 2) begin
      #(50 + ps / 1e3);
      forever begin outclk[n] = !outclk[n]; #(500 / mhz); end
    end
  endtask
  initial run(0, output_clock_frequency0, phase_shift0);
  initial run(1, output_clock_frequency1, phase_shift1);
  initial run(2, output_clock_frequency2, phase_shift2);
  initial #200 locked = 1;
endmodule

module altddio_out #(parameter width = 1) (input outclock, datain_h, datain_l, output dataout);
  assign dataout = outclock ? datain_h : datain_l;
endmodule

module EHXPLLL #(parameter
  CLKI_DIV = 1, CLKFB_DIV = 1, FEEDBK_PATH = "", PLLRST_ENA = "",
  CLKOP_ENABLE = "", CLKOP_DIV = 1, CLKOP_CPHASE = 0, CLKOP_FPHASE = 0,
  CLKOS_ENABLE = "", CLKOS_DIV = 1, CLKOS_CPHASE = 0, CLKOS_FPHASE = 0,
  CLKOS2_ENABLE = "", CLKOS2_DIV = 1, CLKOS2_CPHASE = 0, CLKOS2_FPHASE = 0,
  CLKOS3_ENABLE = "", CLKOS3_DIV = 1, CLKOS3_CPHASE = 0, CLKOS3_FPHASE = 0
) (input CLKI, CLKFB, RST, STDBY, output CLKOP, CLKOS, CLKOS2, CLKOS3, output reg LOCK = 0);
  localparam real VCO = 40.0 * CLKI_DIV / CLKFB_DIV / CLKOP_DIV;  // From 25 MHz.
  if (CLKOS_ENABLE == "ENABLED") begin  // DVI's PLL has none of these, and stays still.
    oscillator #(VCO * CLKOS_DIV, VCO * (CLKOS_CPHASE + CLKOS_FPHASE / 8.0)) core (CLKOS);
    oscillator #(VCO * CLKOS2_DIV, VCO * (CLKOS2_CPHASE + CLKOS2_FPHASE / 8.0)) sdram (CLKOS2);
    oscillator #(VCO * CLKOS3_DIV) video (CLKOS3);
  end
  initial #200 LOCK = 1;
endmodule

module ODDRX1F (input SCLK, RST, D0, D1, output Q); assign Q = SCLK ? D0 : D1; endmodule
module IFS1P3DX (input SCLK, SP, CD, D, output reg Q = 0); always @(posedge SCLK) Q <= D; endmodule
module OFS1P3DX (input SCLK, SP, CD, D, output reg Q = 0); always @(posedge SCLK) Q <= D; endmodule
module OBZ (input I, T, output O); assign O = T ? 1'bz : I; endmodule
module BB (input I, T, output O, inout B); assign B = T ? 1'bz : I, O = B; endmodule

// Clock and commands leave the FPGA alike, so the whole way out and back is charged to read data.
module sdram (
  input clk, cke, cs_n, ras_n, cas_n, we_n, input [1:0] ba, input [12:0] a,
  input [`BITS/8-1:0] dqm, inout [`BITS-1:0] dq
);
  localparam real SETUP = 1.5, HOLD = 0.8;
  reg [`BITS-1:0] words [0:256*1024-1], data = 'bz, due [1:3];
  reg [2:0] latency = 2;
  reg [3:1] reading = 0;
  reg awake = 0;
  reg [1:0] masked = 0;  // DQM hides read data two clocks later.
  // A row gets its place in `words` when it is first opened.
  reg [7:0] slots [0:32767], open [0:3];
  integer used = 0;
  wire [17:0] place = {open[ba], a[9:0]};
  wire [63:0] inputs = {cs_n, ras_n, cas_n, we_n, ba, a, dqm, cas_n | we_n ? `BITS'b0 : dq};
  real changed = 0, rose = 0;
  assign dq = data;

  always @(inputs) begin
    changed = $realtime;
    if (awake && changed - rose < HOLD) $fatal(1, "hold time");
  end
  always @(posedge clk) begin
    rose = $realtime;
    if (awake && rose - changed < SETUP) $fatal(1, "setup time");
    {reading, due[3], due[2]} = {reading[2:1], 1'b0, due[2], due[1]};
    masked = {masked[0], |dqm};
    if (awake) case ({cs_n, ras_n, cas_n, we_n})
      4'b0000: if (a[12:7]) $fatal(1, "reserved mode bits"); else latency = a[6:4];
      4'b0011: begin
        if (slots[{ba, a}] === 8'bx) {slots[{ba, a}], used} = {used[7:0], used + 32'd1};
        if (used > 256) $fatal(1, "too many rows");
        open[ba] = slots[{ba, a}];
      end
      4'b0100: if (!dqm) words[place] = dq;
      4'b0101: {reading[1], due[1]} = {1'b1, words[place]};
    endcase
    data <= #(`DATA_END) reading[latency] ? 'bx : 'bz;
    if (reading[latency] && !masked[1])
      data <= #(latency == 2 ? `DATA_START_2 : `DATA_START_3) due[latency];
    awake = cke;
  end
endmodule

module board;
  wire clk, cke, cs_n, ras_n, cas_n, we_n;
  wire [1:0] ba;
  wire [12:0] a;
  wire [`BITS/8-1:0] dqm;
  wire [`BITS-1:0] dq;
  wire [7:0] leds;
  sdram chip (clk, cke, cs_n, ras_n, cas_n, we_n, ba, a, dqm, dq);
  top fpga (
`ifdef SERIAL
    .uart_rx(1'b1),
`endif
    .clock(1'b0), .button(`RELEASED), .leds(leds),
`ifndef MISTER
    .sdram_cke(cke), .sdram_dqm(dqm),
`endif
    .sdram_clk(clk), .sdram_cs_n(cs_n), .sdram_ras_n(ras_n), .sdram_cas_n(cas_n),
    .sdram_we_n(we_n), .sdram_ba(ba), .sdram_a(a), .sdram_dq(dq)
  );
`ifdef MISTER  // Its modules tie CKE high, and wire DQM to A12 and A11.
  reg powered = 0;
  initial #250 powered = 1;
  assign {cke, dqm} = {powered, a[12:11]};
`endif

  real before;
  initial begin
    #300 @(posedge clk) before = $realtime;
    @(posedge clk) $display("clock %.1f MHz", 1e3 / ($realtime - before));
    if (&dqm !== 1) $fatal(1, "DQM is low at power-up");
    wait (leds[1:0] !== 0);
    $display("leds %b", leds[1:0]);
    `PROBE
    $finish;
  end
  initial #(`PATIENCE) $fatal(1, "no verdict");
endmodule
