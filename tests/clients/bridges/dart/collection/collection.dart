import 'dart:convert';

class DeepCollectionEquality {
  const DeepCollectionEquality();

  bool equals(Object? one, Object? other) => jsonEncode(one) == jsonEncode(other);
}
