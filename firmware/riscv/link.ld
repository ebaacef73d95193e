/* One RAM from address 0, where the CPU starts. The image is the whole of it but for the stack. */
ENTRY(start)
SECTIONS
{
    .image 0 : {
        KEEP(*(.start))
        *(.text .text.* .rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*)
        __bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        __bss_end = .;
    }
    /DISCARD/ : { *(.eh_frame .note.*) }
}
