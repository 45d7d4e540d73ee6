import 'dart:async';
import 'dart:convert';
import 'dart:io';

class Client {
  final _client = HttpClient();

  Future<HttpClientResponse> send(AbortableRequest request) async {
    final sent = await _client.openUrl(request.method, request.url);
    request.headers.forEach(sent.headers.set);
    sent.contentLength = request.bodyBytes.length;
    return (sent..add(request.bodyBytes)).close();
  }

  void close() => _client.close();
}

class AbortableRequest {
  AbortableRequest(this.method, this.url, {Future<void>? abortTrigger});

  final String method;
  final Uri url;
  final headers = <String, String>{};
  List<int> bodyBytes = [];

  set body(String text) => bodyBytes = utf8.encode(text);
  set bodyFields(Map<String, String> fields) => throw UnsupportedError('forms');
}

class Response {
  Response(this.statusCode, this.headers, this.bodyBytes);

  final int statusCode;
  final Map<String, String> headers;
  final List<int> bodyBytes;

  String get body => utf8.decode(bodyBytes);

  static Future<Response> fromStream(HttpClientResponse answer) async {
    final headers = <String, String>{};
    answer.headers.forEach((name, values) => headers[name] = values.join(','));
    return Response(answer.statusCode, headers, await answer.expand((part) => part).toList());
  }
}

class ClientException implements Exception {}

// Uploads compile against these, and are not run.

abstract class MultipartFile {
  int get length;
  Stream<List<int>> finalize();
}

class MultipartRequest extends AbortableRequest {
  MultipartRequest(super.method, super.url, {super.abortTrigger});

  final fields = <String, String>{};
  final files = <MultipartFile>[];
}

typedef AbortableMultipartRequest = MultipartRequest;

class AbortableStreamedRequest extends AbortableRequest {
  AbortableStreamedRequest(super.method, super.url, {super.abortTrigger});

  int? contentLength;
  EventSink<List<int>> get sink => throw UnsupportedError('uploads');
}
