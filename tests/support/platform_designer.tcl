# Strict stand-ins for the commands of Platform Designer and of the BSP generator.
#
#     tclsh platform_designer.tcl SCRIPT [SYSTEM_INFO_KIND VALUE]...
#
# SCRIPT runs in a safe interpreter. Each call is checked and printed, with tabs between its words.
# The names allowed are those of the Avalon Interface Specifications (683091) and of components
# that Quartus is known to load. Anything else is an error.

set BOOLEAN {true|false}
set NUMBER {\d+}
set NAME {[A-Za-z]\w*}
set VERSION {\d+\.\d+}

set MODULE [dict create NAME $NAME VERSION $VERSION DISPLAY_NAME .+ DESCRIPTION .+ GROUP .+ \
    INSTANTIATE_IN_SYSTEM_MODULE $BOOLEAN EDITABLE $BOOLEAN VALIDATION_CALLBACK $NAME]
set PARAMETER [dict create SYSTEM_INFO "(CLOCK_RATE|ADDRESS_MAP) $NAME" VISIBLE $BOOLEAN]
set DRIVER [dict create hw_class_name $NAME version $VERSION min_compatible_hw_version $VERSION \
    auto_initialize $BOOLEAN bsp_subdirectory drivers isr_preemption_supported $BOOLEAN \
    supported_interrupt_apis enhanced_interrupt_api]

set clocked [dict create associatedClock $NAME associatedReset $NAME]
set PROPERTIES [dict create \
    clock [dict create clockRate $NUMBER] \
    reset [dict create associatedClock $NAME synchronousEdges NONE|DEASSERT|BOTH] \
    interrupt [dict replace $clocked associatedAddressablePoint $NAME] \
    conduit $clocked \
    avalon [dict replace $clocked addressUnits WORDS|SYMBOLS burstcountUnits WORDS|SYMBOLS \
        bitsPerSymbol $NUMBER timingUnits Cycles|Nanoseconds readLatency $NUMBER \
        readWaitTime $NUMBER writeWaitTime $NUMBER maximumPendingReadTransactions $NUMBER \
        burstOnBurstBoundariesOnly $BOOLEAN constantBurstBehavior $BOOLEAN linewrapBursts $BOOLEAN] \
    avalon_streaming [dict replace $clocked dataBitsPerSymbol $NUMBER symbolsPerBeat $NUMBER \
        firstSymbolInHighOrderBits $BOOLEAN maxChannel $NUMBER readyLatency $NUMBER] \
    axi4stream $clocked \
    axi4lite [dict replace $clocked readAcceptanceCapability $NUMBER \
        writeAcceptanceCapability $NUMBER combinedAcceptanceCapability $NUMBER] \
    axi4 [dict replace $clocked readIssuingCapability $NUMBER writeIssuingCapability $NUMBER \
        combinedIssuingCapability $NUMBER]]
set REFERS_TO {associatedClock clock associatedReset reset associatedAddressablePoint avalon|axi4lite}

# Each role's direction at an interface's `end`. At a `start` it is the other way.
set ROLES {
    clock {clk Input}
    reset {reset Input reset_n Input}
    interrupt {irq Output}
    avalon {address Input read Input write Input writedata Input byteenable Input burstcount Input
            readdata Output readdatavalid Output waitrequest Output}
    avalon_streaming {data Input valid Input startofpacket Input endofpacket Input empty Input
                      ready Output}
    axi4stream {tdata Input tvalid Input tuser Input tlast Input tready Output}
    axi4lite {awaddr Input awprot Input awvalid Input awready Output
              wdata Input wstrb Input wvalid Input wready Output
              bresp Output bvalid Output bready Input
              araddr Input arprot Input arvalid Input arready Output
              rdata Output rresp Output rvalid Output rready Input}
}
dict set ROLES axi4 [dict replace [dict get $ROLES axi4lite] wlast Input bid Output rid Output \
    rlast Output]
foreach role {id len size burst lock cache} {
    foreach channel {aw ar} {dict set ROLES axi4 $channel$role Input}
}

proc need {condition message} {
    if {![uplevel [list expr $condition]]} {error $message}
}

proc like {pattern value} {
    need {[regexp "^(?:$pattern)$" $value]} "bad value $value"
}

proc property {table key value} {
    need {[dict exists $table $key]} "unknown property $key"
    like [dict get $table $key] $value
}

proc present {path} {
    need {[file pathtype $path] eq "relative" && [file isfile $::folder/$path]} "no file $path"
}

# Only the script's own Tcl and these are known to it.
set script [interp create -safe]
proc command {name arguments body} {
    proc $name $arguments "$body\nputs \[join \[info level 0\] \\t\]"
    interp alias $::script $name {} $name
}

command require_qsys {version} {like {16\.1} $version}
command set_module_property {key value} {
    property $::MODULE $key $value
    set ::module($key) $value
}
command add_fileset {name kind callback title} {
    like QUARTUS_SYNTH|SIM_VERILOG $kind
    set ::filesets($name) $kind
}
command set_fileset_property {name key value} {
    need {[info exists ::filesets($name)]} "no file set $name"
    property [list TOP_LEVEL $::NAME] $key $value
}
command add_fileset_file {name kind source path {attribute ""}} {
    like {VERILOG PATH TOP_LEVEL_FILE|SDC PATH } "$kind $source $attribute"
    present $path
}
command add_interface {name kind end} {
    need {[dict exists $::PROPERTIES $kind]} "unknown interface type $kind"
    need {![info exists ::kinds($name)]} "interface $name twice"
    like start|end $end
    set ::kinds($name) $kind
    set ::ends($name) $end
}
command set_interface_property {name key value} {
    property [dict get $::PROPERTIES $::kinds($name)] $key $value
    if {[dict exists $::REFERS_TO $key]} {like [dict get $::REFERS_TO $key] $::kinds($value)}
}
command set_interface_assignment {name key value} {
    like {avalon end} "$::kinds($name) $::ends($name)"
    property {embeddedsw.configuration.isMemoryDevice 0|1} $key $value
}
command add_interface_port {name port role direction width} {
    like "$::NAME $::NAME (Input|Output|Bidir) $::NUMBER" "$port $role $direction $width"
    need {![info exists ::taken($port)] && ![info exists ::taken($name.$role)]} "$port twice"
    array set ::taken [list $port 1 $name.$role 1]
    if {$::kinds($name) ne "conduit"} {
        need {[dict exists $::ROLES $::kinds($name) $role]} "unknown role $role"
        set expected [dict get $::ROLES $::kinds($name) $role]
        if {$::ends($name) eq "start"} {set expected [string map {In Out Out In} $expected]}
        need {$direction eq $expected} "$role must be an $expected"
    }
}
command add_parameter {name type default} {
    like LONG|STRING $type
    set ::parameters($name) $default
}
command set_parameter_property {name key value} {
    need {[info exists ::parameters($name)]} "no parameter $name"
    property $::PARAMETER $key $value
    if {$key eq "SYSTEM_INFO"} {
        lassign $value kind interface
        like [dict get {CLOCK_RATE clock ADDRESS_MAP avalon|axi4} $kind] $::kinds($interface)
        if {[dict exists $::system $kind]} {set ::parameters($name) [dict get $::system $kind]}
    }
}
command send_message {level text} {like error|warning|info $level}

command create_driver {name} {like $::NAME $name}
command set_sw_property {key value} {property $::DRIVER $key $value}
command add_sw_property {key value} {
    property {c_source .+\\.c include_source .+\\.h supported_bsp_type HAL} $key $value
    if {$key ne "supported_bsp_type"} {present $value}
}

proc get_parameter_value {name} {return $::parameters($name)}
proc decode_address_map {xml} {
    set found [regexp -all -inline {<slave name='(.*?)' start='(.*?)' end='(.*?)'} $xml]
    lmap {match name start end} $found {list name $name start $start end $end}
}
proc package_command {args} {
    like {require -exact qsys \S+} $args
    require_qsys [lindex $args end]
}
interp alias $script package {} package_command
interp alias $script get_parameter_value {} get_parameter_value
interp alias $script decode_address_map {} decode_address_map

set system [lassign $argv path]
set folder [file dirname $path]
interp invokehidden $script source $path
if {[info exists module(VALIDATION_CALLBACK)]} {$script eval $module(VALIDATION_CALLBACK)}
