/// The client formats nothing but `yyyy-MM-dd`.
class DateFormat {
  DateFormat(String pattern);

  String format(DateTime day) => day.toIso8601String().split('T').first;
}
