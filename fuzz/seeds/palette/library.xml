<palettes>
<palette number="0" name="warm" data="00ff8000 00ffc040"/>
<palette number="1" name="cool" data="000080ff"/>
</palettes>
