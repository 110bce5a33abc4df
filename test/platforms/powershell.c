// Stands in for PowerShell, which Wine lacks. It answers the one question that cotenant asks: which processes run.
#include <stdio.h>
#include <windows.h>
#include <tlhelp32.h>

int main(void) {
  HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  PROCESSENTRY32 each = {sizeof each};
  for (BOOL more = Process32First(all, &each); more; more = Process32Next(all, &each)) {
    ULONGLONG began = 0;
    FILETIME unused;
    HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION, FALSE, each.th32ProcessID);
    GetProcessTimes(process, (FILETIME *)&began, &unused, &unused, &unused);
    double since1970 = began / 10000 - 11644473600000.0;
    printf("%lu\t%lu\t%.0f\t%s\t\n", each.th32ProcessID, each.th32ParentProcessID, since1970, each.szExeFile);
  }
}
