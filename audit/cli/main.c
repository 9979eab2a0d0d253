#include <stdio.h>

int main(void)
{
    puts("swhy " SWHY_VERSION);
    return 0;
}
