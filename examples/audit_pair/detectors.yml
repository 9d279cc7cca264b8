products: [blender, kettle, toaster, air fryer, coffee grinder, stand mixer, rice cooker, waffle maker]
id_pattern: "[0-9]{7}"
