package okhttp3.MediaType.Companion

import okhttp3.MediaType

fun String.toMediaTypeOrNull(): MediaType? = MediaType.parse(this)
