// Images and samplers. The executor gets them as OpenCL's, over pixels in the arena.
#include "standin.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// The first three can be written. Intel's manuals do not promise that a typed write undoes a swizzle.
static const struct {
  char swizzle[5];
  size_t channels;
  uint32_t order;
} orders[] = {
    {"r001", 1, CL_R},    {"rg01", 2, CL_RG},   {"rgba", 4, CL_RGBA},      {"bgra", 4, CL_BGRA},
    {"000r", 1, CL_A},    {"r00g", 2, CL_RA},   {"rrr1", 1, CL_LUMINANCE}, {"rrrr", 1, CL_INTENSITY},
    {"gbar", 4, CL_ARGB}, {"abgr", 4, CL_ABGR},
};

static const struct {
  size_t channels, bytes;
} layouts[] = {
    [ZE_IMAGE_FORMAT_LAYOUT_8] = {1, 1},  [ZE_IMAGE_FORMAT_LAYOUT_8_8] = {2, 1},   [ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8] = {4, 1},
    [ZE_IMAGE_FORMAT_LAYOUT_16] = {1, 2}, [ZE_IMAGE_FORMAT_LAYOUT_16_16] = {2, 2}, [ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16] = {4, 2},
    [ZE_IMAGE_FORMAT_LAYOUT_32] = {1, 4}, [ZE_IMAGE_FORMAT_LAYOUT_32_32] = {2, 4}, [ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32] = {4, 4},
};

// By half the bytes of a channel.
static const uint32_t channel_types[][3] = {
    [ZE_IMAGE_FORMAT_TYPE_UINT] = {CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32},
    [ZE_IMAGE_FORMAT_TYPE_SINT] = {CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32},
    [ZE_IMAGE_FORMAT_TYPE_UNORM] = {CL_UNORM_INT8, CL_UNORM_INT16},
    [ZE_IMAGE_FORMAT_TYPE_SNORM] = {CL_SNORM_INT8, CL_SNORM_INT16},
    [ZE_IMAGE_FORMAT_TYPE_FLOAT] = {0, CL_HALF_FLOAT, CL_FLOAT},
};

static void set_format(struct image *image, const ze_image_format_t *f) {
  const char *names = "rgba01";
  REQUIRE(f->layout < COUNT(layouts) && f->type < COUNT(channel_types) && f->x < 6 && f->y < 6 && f->z < 6 && f->w < 6);
  const char swizzle[5] = {names[f->x], names[f->y], names[f->z], names[f->w]};
  size_t i = 0;
  while (i < COUNT(orders) && strcmp(orders[i].swizzle, swizzle)) i++;
  REQUIRE(i < COUNT(orders) && orders[i].channels == layouts[f->layout].channels && (i < 3 || !image->value.writable));
  image->value.order = orders[i].order;
  image->value.channel_type = channel_types[f->type][layouts[f->layout].bytes / 2];
  image->pixel_size = layouts[f->layout].channels * layouts[f->layout].bytes;
  REQUIRE(image->value.channel_type);
}

static void set_shape(struct image *image, const ze_image_desc_t *desc) {
  static const struct {
    uint32_t type, dimensions, layered;
  } shapes[] = {
      [ZE_IMAGE_TYPE_1D] = {CL_MEM_OBJECT_IMAGE1D, 1, false}, [ZE_IMAGE_TYPE_1DARRAY] = {CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, true},
      [ZE_IMAGE_TYPE_2D] = {CL_MEM_OBJECT_IMAGE2D, 2, false}, [ZE_IMAGE_TYPE_2DARRAY] = {CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, true},
      [ZE_IMAGE_TYPE_3D] = {CL_MEM_OBJECT_IMAGE3D, 3, false},
  };
  REQUIRE(desc->type < COUNT(shapes) && desc->miplevels == 0);
  uint32_t dimensions = shapes[desc->type].dimensions;
  const size_t sizes[] = {desc->width, desc->height, desc->depth};
  for (uint32_t i = 0; i < 3; i++) {
    REQUIRE(sizes[i] >= 1 && sizes[i] <= (i >= dimensions ? 1 : dimensions == 3 ? MAX_IMAGE_3D : MAX_IMAGE));
    image->extent[i] = sizes[i];
  }
  REQUIRE(shapes[desc->type].layered == (desc->arraylevels > 0) && desc->arraylevels <= MAX_LAYERS);
  if (desc->arraylevels) image->extent[dimensions] = desc->arraylevels;
  image->value = (struct image_value){.type = shapes[desc->type].type, .writable = desc->flags & ZE_IMAGE_FLAG_KERNEL_WRITE,
                                      .width = desc->width, .height = desc->height, .depth = desc->depth,
                                      .layers = desc->arraylevels};
}

static ze_result_t create_image(ze_context_handle_t context, ze_device_handle_t device, const ze_image_desc_t *desc,
                                ze_image_handle_t *out) {
  (void)LIVE(context, CONTEXT);
  REQUIRE(HAS_IMAGES && IS(desc, IMAGE_DESC) && !desc->pNext);
  struct image *image = new_object(IMAGE_OBJECT, sizeof *image);
  set_shape(image, desc);
  set_format(image, &desc->format);
  image->value.pixels = allocate_own(image->pixel_size * image->extent[0] * image->extent[1] * image->extent[2]);
  REQUIRE(image->value.pixels);
  *out = (void *)image;
  return 0;
}

static ze_result_t destroy_image(ze_image_handle_t handle) {
  struct image *image = LIVE(handle, IMAGE_OBJECT);
  REQUIRE(image->users == 0 || hung);
  free_own(image->value.pixels);
  end_object(image, IMAGE_OBJECT);
  return 0;
}

void check_region(const struct image *image, const ze_image_region_t *r) {
  REQUIRE(r && r->width && r->height && r->depth && r->originX + r->width <= image->extent[0]);
  REQUIRE(r->originY + r->height <= image->extent[1] && r->originZ + r->depth <= image->extent[2]);
}

void copy_pixels(struct image *image, const ze_image_region_t *r, char *memory, bool to_image) {
  size_t size = r->width * image->pixel_size;
  for (size_t z = r->originZ; z < r->originZ + r->depth; z++) {
    for (size_t y = r->originY; y < r->originY + r->height; y++, memory += size) {
      size_t first = (z * image->extent[1] + y) * image->extent[0] + r->originX;
      char *own = driver_address((char *)image->value.pixels + first * image->pixel_size, size), *other = driver_address(memory, size);
      memcpy(to_image ? own : other, to_image ? other : own, size);
    }
  }
  image->users--;
}

static ze_result_t create_sampler(ze_context_handle_t context, ze_device_handle_t device, const ze_sampler_desc_t *desc,
                                  ze_sampler_handle_t *out) {
  static const uint32_t modes[] = {
      [ZE_SAMPLER_ADDRESS_MODE_NONE] = CL_ADDRESS_NONE,
      [ZE_SAMPLER_ADDRESS_MODE_REPEAT] = CL_ADDRESS_REPEAT,
      [ZE_SAMPLER_ADDRESS_MODE_CLAMP] = CL_ADDRESS_CLAMP_TO_EDGE,
      [ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER] = CL_ADDRESS_CLAMP,
      [ZE_SAMPLER_ADDRESS_MODE_MIRROR] = CL_ADDRESS_MIRRORED_REPEAT,
  };
  (void)LIVE(context, CONTEXT);
  REQUIRE(HAS_IMAGES && IS(desc, SAMPLER_DESC) && desc->addressMode < COUNT(modes));
  struct sampler *sampler = new_object(SAMPLER_OBJECT, sizeof *sampler);
  uint32_t filter = desc->filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
  sampler->value = (struct sampler_value){desc->isNormalized, modes[desc->addressMode], filter};
  *out = (void *)sampler;
  return 0;
}

ze_result_t zeGetImageProcAddrTable(ze_api_version_t version, ze_image_dditable_t *t) {
  t->pfnCreate = create_image;
  t->pfnDestroy = destroy_image;
  return 0;
}

ze_result_t zeGetSamplerProcAddrTable(ze_api_version_t version, ze_sampler_dditable_t *t) {
  t->pfnCreate = create_sampler;
  return 0;
}
