// The body of the kernel in k.cl. docs/producers.md has the commands.
#![no_std]

#[no_mangle]
pub unsafe extern "C" fn reverse_row(row: *mut u32, length: usize) {
    core::slice::from_raw_parts_mut(row, length).reverse();
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
