//! The little of the CUDA driver that we use, over cudarc's bindings.

use std::ffi::CString;
use std::sync::{LazyLock, OnceLock};

use bytemuck::Pod;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{DriverError, result};

use super::CudaError;

/// An address on the card.
pub type Address = sys::CUdeviceptr;

/// One of the driver's handles, all of which may be used from any thread that has entered the context.
#[derive(Clone, Copy)]
struct Handle<T>(T);

// SAFETY: see the type's comment.
unsafe impl<T> Send for Handle<T> {}
unsafe impl<T> Sync for Handle<T> {}

pub struct Device {
    pub name: String,
    /// The compute capability, such as 90.
    pub arch: u32,
    pub multiprocessors: u32,
    /// The most shared memory that a block can have, in bytes.
    pub shared_bytes: u32,
    pub total_bytes: usize,
    /// The newest CUDA that the driver runs, such as 13000.
    pub driver_version: i32,
    handle: sys::CUdevice,
    context: OnceLock<Result<Handle<sys::CUcontext>, DriverError>>,
}

/// Whether a driver is installed. This is quick, and starts nothing.
pub fn is_installed() -> bool {
    // SAFETY: it only tries to open NVIDIA's library.
    static INSTALLED: LazyLock<bool> = LazyLock::new(|| unsafe { sys::is_culib_present() });
    *INSTALLED
}

/// Starts the driver, and gives its version and the number of GPUs.
pub fn start() -> Result<(i32, usize), CudaError> {
    if !is_installed() {
        return Err(CudaError::NoDriver);
    }
    let mut version = 0;
    // SAFETY: the pointer is valid.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result().map_err(|_| CudaError::NoDriver)?;
    if version < 12000 {
        return Err(CudaError::OldDriver(version));
    }
    match result::init().and_then(|()| result::device::get_count()) {
        Ok(0) | Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => Err(CudaError::NoDevice),
        Err(DriverError(CUresult::CUDA_ERROR_STUB_LIBRARY)) => Err(CudaError::NoDriver),
        count => Ok((version, count? as usize)),
    }
}

impl Device {
    /// Describes a GPU. Its context, which takes longer, is made by the first [`Device::enter`].
    pub fn open(index: usize) -> Result<Device, CudaError> {
        let (driver_version, count) = start()?;
        if index >= count {
            return Err(CudaError::NoSuchDevice { wanted: index, count });
        }
        let handle = result::device::get(index as i32)?;
        // SAFETY: the device came from the driver.
        let get = |attribute| unsafe { result::device::get_attribute(handle, attribute) }.map(i32::cast_unsigned);
        let arch = 10 * get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        let name = result::device::get_name(handle)?;
        if arch < 75 {
            return Err(CudaError::OldDevice { name, arch });
        }
        Ok(Device {
            name,
            arch,
            multiprocessors: get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            shared_bytes: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            // SAFETY: the device came from the driver.
            total_bytes: unsafe { result::device::total_mem(handle) }?,
            driver_version,
            handle,
            context: OnceLock::new(),
        })
    }

    /// Makes this the thread's GPU. All else in this module needs that first. The context lasts as long as the process.
    pub fn enter(&self) -> Result<(), CudaError> {
        // SAFETY: the device came from the driver, and the context is never released.
        unsafe {
            let context = (*self.context.get_or_init(|| result::primary_ctx::retain(self.handle).map(Handle)))?;
            Ok(result::ctx::set_current(context.0)?)
        }
    }

    pub fn free_bytes(&self) -> Result<usize, CudaError> {
        self.enter()?;
        Ok(result::mem_get_info()?.0)
    }
}

/// Memory on the card that is kept for reuse.
#[derive(Default)]
pub struct Buffer {
    pub address: Address,
    pub bytes: usize,
}

impl Buffer {
    /// Makes sure of this many bytes. What the buffer held is lost if it has to grow.
    pub fn reserve(&mut self, bytes: usize) -> Result<Address, CudaError> {
        if bytes > self.bytes {
            *self = Buffer::default();
            // SAFETY: the memory is only reached through addresses on the card.
            self.address = unsafe { result::malloc_sync(bytes) }.map_err(|error| match error.0 {
                CUresult::CUDA_ERROR_OUT_OF_MEMORY => CudaError::Memory(format!("{bytes} more bytes are needed")),
                _ => error.into(),
            })?;
            self.bytes = bytes;
        }
        Ok(self.address)
    }

    /// Replaces the contents by these parts, and gives the address of each.
    pub fn fill<const N: usize>(&mut self, stream: &Stream, parts: [&[u8]; N]) -> Result<[Address; N], CudaError> {
        let (addresses, mut bytes) = (self.carve(parts.map(<[u8]>::len))?, Vec::new());
        for (part, address) in parts.into_iter().zip(addresses) {
            bytes.resize((address - self.address) as usize, 0);
            bytes.extend(part);
        }
        stream.upload(self.address, &bytes)?;
        Ok(addresses)
    }

    /// Makes room for parts of these sizes, and gives the address of each.
    pub fn carve<const N: usize>(&mut self, sizes: [usize; N]) -> Result<[Address; N], CudaError> {
        let sizes = sizes.map(|size| size.next_multiple_of(256));
        // Growing in steps spares a batch of like pictures most allocations.
        let mut next = self.reserve(sizes.iter().sum::<usize>().next_multiple_of(1 << 20))?;
        Ok(sizes.map(|size| {
            next += size as Address;
            next - size as Address
        }))
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.bytes > 0 {
            // SAFETY: the address came from `malloc_sync`, and freeing waits for the work that uses it.
            unsafe { result::free_sync(self.address) }.ok();
        }
    }
}

pub struct Module(Handle<sys::CUmodule>);

/// A kernel of a module, which it must not outlive.
#[derive(Clone, Copy)]
pub struct Kernel(Handle<sys::CUfunction>);

impl Module {
    pub fn load(cubin: &[u8]) -> Result<Module, CudaError> {
        // SAFETY: the bytes are a whole CUBIN: from the compiler, or from the cache, which checks them.
        Ok(Module(Handle(unsafe { result::module::load_data(cubin.as_ptr().cast()) }?)))
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel, CudaError> {
        let name = CString::new(name).expect("a kernel's name has no NUL");
        // SAFETY: the module is loaded.
        Ok(Kernel(Handle(unsafe { result::module::get_function(self.0.0, name) }?)))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is loaded, and unloading waits for its kernels.
        unsafe { result::module::unload(self.0.0) }.ok();
    }
}

/// A queue of work for the card.
pub struct Stream(Handle<sys::CUstream>);

impl Stream {
    pub fn new() -> Result<Stream, CudaError> {
        Ok(Stream(Handle(result::stream::create(result::stream::StreamKind::NonBlocking)?)))
    }

    /// Queues a kernel whose one parameter is a struct laid out as `T`.
    ///
    /// # Safety
    /// The addresses in `parameter` must have room for all that the kernel reads and writes.
    pub unsafe fn launch<T>(
        &self,
        kernel: Kernel,
        blocks: u32,
        threads: u32,
        shared_bytes: u32,
        parameter: &T,
    ) -> Result<(), CudaError> {
        let mut parameters = [std::ptr::from_ref(parameter).cast_mut().cast()];
        unsafe {
            if shared_bytes > 0 {
                let attribute = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                result::function::set_function_attribute(kernel.0.0, attribute, shared_bytes.cast_signed())?;
            }
            Ok(result::launch_kernel(
                kernel.0.0,
                (blocks, 1, 1),
                (threads, 1, 1),
                shared_bytes,
                self.0.0,
                &mut parameters,
            )?)
        }
    }

    /// Waits for all that is queued.
    pub fn finish(&self) -> Result<(), CudaError> {
        // SAFETY: the stream is alive.
        Ok(unsafe { result::stream::synchronize(self.0.0) }?)
    }

    pub fn clear(&self, address: Address, bytes: usize) -> Result<(), CudaError> {
        // SAFETY: the driver checks the range, and no host memory is touched.
        Ok(unsafe { result::memset_d8_async(address, 0, bytes, self.0.0) }?)
    }

    /// Copies to the card, and waits.
    pub fn upload<T: Pod>(&self, address: Address, values: &[T]) -> Result<(), CudaError> {
        // SAFETY: the driver checks the card's range, and the values outlive the copy.
        unsafe { result::memcpy_htod_async(address, values, self.0.0) }?;
        self.finish()
    }

    /// Copies from the card, and waits.
    pub fn download<T: Pod>(&self, address: Address, values: &mut [T]) -> Result<(), CudaError> {
        // SAFETY: as for `upload`, and any bytes are a valid `T`.
        unsafe { result::memcpy_dtoh_async(values, address, self.0.0) }?;
        self.finish()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the stream is alive, and is not used again.
        unsafe { result::stream::destroy(self.0.0) }.ok();
    }
}
