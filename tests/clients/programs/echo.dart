// Reads lines of "Model JSON" into the generated models, and writes each as the client would send it.

import 'dart:convert';
import 'dart:io';

import 'package:manille_client/api.dart';

void main() {
  for (var line = stdin.readLineSync(); line != null; line = stdin.readLineSync()) {
    final name = line.split(' ').first;
    print(jsonEncode(ApiClient.fromJson(jsonDecode(line.substring(name.length)), name)));
  }
}
